"""Drawing the rows of the table: their batches, their materials and their shaders."""
