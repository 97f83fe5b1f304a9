"""What the overlays' colours mean, on a card."""

from slimgui import imgui

from volumes.view.labels import theme, widgets
from volumes.view.wording import Legend

GAP = 10


def draw_legend(legend: Legend, width: float) -> None:
    """On as many lines of this `width` as it needs."""
    used = 0.0
    if legend.heading:
        with theme.font(imgui.get_font_size(), bold=True):
            imgui.text(legend.heading)
        used = imgui.get_item_rect_size()[0]
    for color, label in legend.swatches:
        needed = imgui.calc_text_size(label)[0] + imgui.get_font_size() + GAP
        if used and used + needed <= width:
            imgui.same_line(spacing=GAP)
        else:
            used = 0
        widgets.swatch(color, label)
        used += needed
