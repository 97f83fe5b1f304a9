"""What Dear ImGui writes over a picture: titles, legends and the cards of a probe."""
