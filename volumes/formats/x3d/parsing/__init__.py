"""From the text of a file, in either encoding, to a graph of nodes with typed fields."""
