"""Top-down shadows in two dimensions. Nothing here needs a graphics driver."""

from volumes.flat.block import Block
from volumes.flat.lamps import Lamp
from volumes.flat.shadowscape import Painting, Shadowscape
from volumes.flat.visibility import visible_from

__all__ = ["Block", "Lamp", "Painting", "Shadowscape", "visible_from"]
