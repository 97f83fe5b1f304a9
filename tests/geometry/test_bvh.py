import numpy as np
import pytest

from volumes.geometry.bvh import (
    STACK,
    box_in_tree,
    bvh_of_boxes,
    bvh_of_faces,
    next_in_box,
    overlapping,
    start_walk,
)
from volumes.geometry.rays import BoxTree


def random_boxes(count, rng):
    """On a grid, so that many only touch, and far from the origin."""
    low = rng.integers(0, 12, (count, 3))
    return 1e6 + np.stack([low, low + rng.integers(0, 4, (count, 3))], axis=1)


@pytest.mark.parametrize("count", [1, 2, 8, 9, 15, 16, 64, 65, 700])
def test_both_searches_find_each_box_that_overlaps_once(count):
    rng = np.random.default_rng(count)
    boxes = random_boxes(count, rng)
    queries, tree = np.vstack([boxes[:1], random_boxes(20, rng)]), bvh_of_boxes(boxes)
    meets = (queries[:, None, 0] <= boxes[:, 1]) & (queries[:, None, 1] >= boxes[:, 0])
    expected = np.argwhere(meets.all(axis=2)).tolist()

    walked, stack = [], np.empty(STACK, np.int64)
    for index, (low, high) in enumerate(queries):
        start_walk(stack)
        while (item := next_in_box(tree, box_in_tree(tree, low, high), stack)) >= 0:
            walked.append([index, item])
    assert sorted(walked) == expected
    assert sorted(np.transpose(overlapping(tree, queries)).tolist()) == expected


def test_a_ray_along_an_axis_meets_the_boxes_that_it_grazes():
    rng = np.random.default_rng(0)
    boxes, starts = random_boxes(200, rng), random_boxes(50, rng)[:, 0]
    within = (boxes[:, 0] <= starts[:, None]) & (starts[:, None] <= boxes[:, 1])
    expected = np.argwhere(within[..., :2].all(axis=2) & (starts[:, None, 2] <= boxes[:, 1, 2]))
    pairs = BoxTree(boxes).pierced(starts, np.tile([0.0, 0, 1], (50, 1)))
    assert sorted(np.transpose(pairs).tolist()) == expected.tolist()


def test_a_ray_from_very_far_away_meets_no_unused_slot():
    boxes = BoxTree(random_boxes(3, np.random.default_rng(0)))
    _, met = boxes.pierced(np.full((1, 3), 1e90), np.full((1, 3), -1.0))
    assert sorted(met) == [0, 1, 2]  # at that distance, rounding cannot tell them apart


def test_a_stray_vertex_does_not_blur_the_boxes():
    points, faces = np.random.default_rng(0).random((300, 3)), np.arange(300).reshape(-1, 3)
    with_stray = bvh_of_faces(np.vstack([points, (1e60, 0, 0)]), faces)
    assert np.array_equal(with_stray.boxes, bvh_of_faces(points, faces).boxes)


@pytest.mark.parametrize("count", [1, 8, 9, 30, 64, 65, 700])
def test_a_walk_meets_the_higher_ranks_first(count):
    rng = np.random.default_rng(count)
    ranks, faces = rng.integers(0, 5, count), np.arange(3 * count).reshape(-1, 3)
    tree, stack = bvh_of_faces(rng.random((3 * count, 3)), faces, ranks), np.empty(STACK, np.int64)
    start_walk(stack)
    walked = list(iter(lambda: next_in_box(tree, box_in_tree(tree, (0, 0, 0), (1, 1, 1)), stack), -1))
    assert sorted(walked) == list(range(count)) and (np.diff(ranks[walked]) <= 0).all()
