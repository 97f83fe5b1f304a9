"""Whoever asks, a point gets the same answer: on seeded scenes, every way of casting agrees with rays."""

import numpy as np
import pytest
import shapely
from trimesh.transformations import random_rotation_matrix

import volumes as sv
from tests.support import guest, rays
from tests.support.casters import MESHES
from tests.support.meshes import raw
from tests.support.oracle import assert_exact
from tests.support.painting import headless
from tests.support.stages import floor
from volumes.geometry.clipping import clip_triangles

EYE, TARGET = (0.3, 7.1, 6.2), (0, 0, 0)
VIEW, PROJECTION = guest.look_at(EYE, TARGET), guest.perspective(0.1, 100)
GROUND = floor()
CLEAR, WHITE = (sv.Texture(np.full((2, 2, 4), (255, 255, 255, alpha), np.uint8)) for alpha in (0, 255))


def role(stops, **options):
    def apply(thing):
        for name, value in options.items():
            setattr(thing, name, value)
        return stops

    return apply


def with_vertex_alpha(alpha, stops, **material):
    def apply(thing):
        thing.mesh.visual.vertex_colors = (200, 200, 200, alpha)
        thing.material = sv.Material(**material)
        return stops

    return apply


# Each changes an object, and says whether it stops the light afterwards.
ROLES = [
    role(True),
    role(False, casts=False),
    role(True, material=sv.Material(translucent=True)),
    role(False, material=sv.Material(translucent=True, alpha=0.05)),
    role(False, material=sv.Material(transmission=(1, 0.98, 0.97))),
    role(False, material=sv.Material(alpha=0.3, alpha_cutoff=0.5)),
    role(True, material=sv.Material(textures=[WHITE], alpha_cutoff=0.5)),
    role(False, material=sv.Material(textures=[CLEAR], alpha_cutoff=0.5)),
    role(False, material=sv.Material(textures=[CLEAR], translucent=True)),
    role(True, material=sv.Material(textures=[sv.TextureStage(CLEAR, alpha_mode="off")], alpha_cutoff=0.5)),
    with_vertex_alpha(0, False, translucent=True),
    with_vertex_alpha(10, False, translucent=True),
    with_vertex_alpha(0, False, alpha_cutoff=0.5),
    with_vertex_alpha(0, True),
]


def random_object(rng):
    """Unseen, so that every pixel shows the floor. It has two instances, and one is mirrored."""
    mesh = MESHES[rng.choice(list(MESHES))]
    mesh = raw((mesh.vertices - mesh.bounds.mean(axis=0)) / mesh.extents.max(), mesh.faces)
    mesh.vertex_attributes["uv0"] = mesh.vertices[:, :2].copy()
    transforms = np.array([random_rotation_matrix(rng.random(3)) for _ in range(2)])
    transforms[:, :3, :3] *= rng.uniform(1, 2, (2, 1, 3))
    transforms[1, :3, 0] *= -1
    transforms[:, :3, 3] = rng.uniform((-2.5, 1.8, -2.5), (2.5, 2.6, 2.5), (2, 3))
    return sv.Object(mesh, transforms, visible=False)


def random_light(seed, rng):
    down = (*rng.uniform(-0.4, 0.4, 1), -1, *rng.uniform(-0.4, 0.4, 1))
    if seed % 3 == 0:
        return sv.PointLight(rng.uniform((-2, 5, -2), (2, 7, 2)))
    if seed % 3 == 1:
        return sv.DirectionalLight(down)
    return sv.ParallelProjector((0, 2.3, 0), down, WHITE, window=(-9, -9, 9, 9))


def triangles_of(thing, light):
    triangles = np.concatenate(
        [raw(thing.mesh.vertices, thing.mesh.faces).apply_transform(m).triangles for m in thing.transform]
    )
    if isinstance(light, sv.ParallelProjector):  # nothing behind its window blocks it
        plane = np.append(light.direction, -light.direction @ light.position)
        triangles = clip_triangles(np.insert(triangles, 3, 1, axis=2), plane[None])[0][..., :3]
    return triangles


@pytest.mark.parametrize("seed", range(len(ROLES)))
def test_every_way_of_casting_agrees_with_rays(seed):
    rng = np.random.default_rng(seed)
    objects, ground, light = (
        [random_object(rng) for _ in range(4)],
        sv.Object(GROUND),
        random_light(seed, rng),
    )
    roles = ROLES[0], ROLES[seed], ROLES[rng.integers(len(ROLES))]
    stopping = [thing for thing, apply in zip(objects, roles, strict=False) if apply(thing)]
    light.objects = [*objects[:3], ground]  # the fourth is not this light's
    scene = sv.Scene([*objects, ground], [light], sv.Camera(EYE, TARGET, fov=50))
    batch = sv.CasterBatch(scene.objects)
    points = guest.surfaces(GROUND.triangles, VIEW, PROJECTION)[0]
    some = points[np.isfinite(points[:, 0])][::23] + np.array([0, 1e-3, 0])

    with sv.Renderer(guest.SIZE, headless=True) as renderer:
        for edited in (False, True) if seed < 3 else (False,):  # once under each kind of light
            if edited:
                objects[0].mesh.vertices = objects[0].mesh.vertices * (1, 0.7, 1) + 0.1 * np.sin(
                    5 * objects[0].mesh.vertices
                )
            triangles = np.concatenate([triangles_of(thing, light) for thing in stopping])
            expected = rays.blocked(triangles, some, light.homogeneous)
            assert 0 < expected.sum() < len(some)
            assert np.array_equal(scene.blocks(light, some), expected)
            assert np.array_equal(batch.blocks(light, some), expected)
            assert np.array_equal(rays.stencil_counts(batch.volumes(light).triangles, some) != 0, expected)
            if not isinstance(light, sv.ParallelProjector):
                casters = [sv.Caster(thing.mesh, transform=m) for thing in stopping for m in thing.transform]
                assert np.array_equal(
                    np.any([caster.blocks(light, some) for caster in casters], axis=0), expected
                )
                volumes = np.concatenate([v.vertices[v.faces] for v in (c.volume(light) for c in casters)])
                assert np.array_equal(rays.stencil_counts(volumes, some) != 0, expected)
                region = sv.shadow_on_plane(objects[:3], light, origin=(0, some[0, 1], 0))
                assert np.array_equal(shapely.contains_xy(region, some[:, 0], -some[:, 2]), expected)

            truth = guest.truth(GROUND.triangles, light.homogeneous, VIEW, PROJECTION, triangles)
            for technique in sv.Stencil(), sv.Stencil("zfail"), sv.PerTriangleVolumes(), sv.RayTraced():
                arrives = renderer.visibility(scene, technique)[0]
                assert_exact(np.where(np.isnan(arrives), np.nan, arrives > 0.01), truth, technique)
            with headless(), sv.StencilMarker() as marker:
                host = guest.Guest()
                host.clear()
                host.draw(GROUND.triangles, VIEW, PROJECTION)
                marker.mark(batch, light, VIEW, PROJECTION)
                assert_exact(host.lit(), truth, "marker")
