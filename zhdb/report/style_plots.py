"""Plots of which texts are alike."""

from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from scipy.cluster import hierarchy

from zhdb.errors import TooLargeError
from zhdb.query.compare import Comparison
from zhdb.report.entropy_plots import NAMES
from zhdb.report.figures import COLOURS, Plot, labels_of, list_height
from zhdb.stats.delta import principal_components

MOST_LEAVES = 200

_MEASURES = {"burrows": "Burrows’s Delta", "cosine": "Cosine Delta"}
_MOST_LABELLED = 150
_AROUND = (
    *((0, 3, "center", "bottom"), (0, -4, "center", "top")),
    *((4, 0, "left", "center"), (-4, 0, "right", "center")),
)


def dendrogram(compared: Comparison, by: str | None) -> Plot:
    """By average linkage, so that two branches join at the mean Delta between their groups."""
    if len(compared.groups) > MOST_LEAVES:
        raise TooLargeError(f"A dendrogram has room for {MOST_LEAVES} groups. Try --chart map.")
    labels = labels_of(compared.groups)
    joins = hierarchy.linkage(compared.distances, "average", optimal_ordering=True)
    tree = hierarchy.dendrogram(joins, no_plot=True)

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(ylabel=by or "")
        for across, down in zip(tree["dcoord"], tree["icoord"], strict=True):
            axes.plot(across, down, color=COLOURS[0], linewidth=1.2)
        axes.set_yticks(range(5, 10 * len(labels), 10), [labels[leaf] for leaf in tree["leaves"]])
        tokens = f"{compared.scores.shape[1]} commonest {NAMES[compared.unit]}s"
        axes.set(xlabel=f"{_MEASURES[compared.measure]}, {tokens}", xlim=(0, None))
        axes.set_ylim(10 * len(labels), 0)
        axes.yaxis.grid(False)

    return Plot("Dendrogram", draw, list_height(labels))


def component_map(compared: Comparison, by: str | None) -> Plot:
    places, shares = principal_components(compared.scores)
    labels = labels_of(compared.groups) if len(places) <= _MOST_LABELLED else []

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(title=by or "")
        axes.plot(*places.T, "o", markersize=4)
        axes.margins(0.12)
        axes.set(
            xlabel=f"first component: {shares[0]:.0%} of the variance",
            ylabel=f"second component: {shares[1]:.0%}",
        )
        figure.draw_without_rendering()  # so that the labels can be measured
        taken: list[Bbox] = []
        for label, place in zip(labels, places, strict=False):
            text = axes.annotate(label, place, (0, 0), textcoords="offset points", size=8)
            text.set_in_layout(False)
            for x, y, across, down in _AROUND:  # the first place that no other label has
                text.set(position=(x, y), horizontalalignment=across, verticalalignment=down)
                if not text.get_window_extent().count_overlaps(taken):
                    break
            taken.append(text.get_window_extent())

    return Plot("Map of two components", draw, 4.6)
