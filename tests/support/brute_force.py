"""Random scenes of leaves and glass, and their pictures by testing every ray against every triangle.

It uses none of the product's geometry, texturing or shading.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

import volumes as sv
from tests.support.meshes import raw
from tests.support.soft import rays_to, unit

AMBIENT, BACKGROUND = 0.15, np.array([0.2, 0.3, 0.4])
KINDS = "opaque", "masked", "blended", "tinted", "stained", "faded"
HARD_LIGHTS = "sun", "lamp", "lamp among them", "spot", "headlight", "projector", "parallel projector"
SOFT_LIGHTS = "wide sun", "ball", "panel"
FOUR_SAMPLES = (np.array([(6, 2), (14, 6), (2, 10), (10, 14)]) - 8) / 16  # the standard pattern
WHITE = sv.Texture(np.full((1, 1), 255, np.uint8))


@dataclass
class Face:
    corners: np.ndarray
    uv: np.ndarray
    colors: np.ndarray
    material: sv.Material

    def weights(self, starts, steps):
        """How far along each ray its plane lies, and the weights of its corners there."""
        with np.errstate(all="ignore"):
            start, step = self._to_own @ (starts - self.corners[0]).T, self._to_own @ steps.T
            far = -start[2] / step[2]
            u, v = start[:2] + far * step[:2]
            return far, np.array([1 - u - v, u, v]).T

    @cached_property
    def _to_own(self):
        """Takes a vector to its steps along two edges and the normal."""
        first, second = self.corners[1:] - self.corners[0]
        return np.linalg.inv(np.column_stack([first, second, np.cross(first, second)]))

    def hit(self, starts, steps):
        """The same for the rays that meet it, after their numbers."""
        far, weights = self.weights(starts, steps)
        met = np.flatnonzero((weights >= 0).all(axis=1) & (far > 1e-7))
        return met, far[met], weights[met]

    def color(self, weights):
        color = weights @ self.colors * (1, 1, 1, self.material.alpha)
        for stage in self.material.textures:
            color = color * texels(stage.texture, weights @ self.uv)
        return color

    def look(self, weights, centres=None):
        """The colour that it reflects, and the share that it lets through.

        Holes are cut at each sample, but antialiasing takes colours from the pixels' `centres`.
        """
        material, color = self.material, self.color(weights if centres is None else centres)
        solid = self.color(weights)[:, 3:] >= material.alpha_cutoff if material.alpha_cutoff else True
        covered = solid * (color[:, 3:].clip(0) if material.translucent else 1)
        transmission = np.array(material.transmission or (0, 0, 0))
        reflected = covered * material.color * color[:, :3] * (1 - transmission.max())
        return reflected, 1 - covered + covered * transmission * color[:, :3]


def texels(texture, uv):
    image = texture.image[::-1] / 255
    mode = "nearest" if not texture.repeat[0] else "grid-mirror" if texture.mirror[0] else "grid-wrap"
    places = (uv[:, ::-1] * image.shape[:2] - 0.5).T
    channels = np.moveaxis(image, 2, 0)
    return np.transpose(
        [ndimage.map_coordinates(c, places, order=int(texture.smooth), mode=mode) for c in channels]
    )


class Thicket:
    """Triangles of every kind, which cross one another over a floor."""

    def __init__(self, seed, lights):
        rng = self._rng = np.random.default_rng(seed)
        self.faces = []
        objects = [self._floor(), *(self._thing(kind) for kind in rng.choice(KINDS, 4, replace=False))]
        eye = unit(rng.uniform((-1, 0.4, -1), 1)) * 6
        camera = sv.Camera(eye, (0, 1, 0), height=5.0 if rng.random() < 0.4 else None)
        self.scene = sv.Scene(
            objects,
            [self._light(kind, 0.8 / len(lights)) for kind in lights],
            camera,
            background=sv.Background(BACKGROUND),
            environment=sv.EnvironmentLight((AMBIENT,) * 3),
            srgb=False,
        )

    def scatter(self, kind, mesh):
        """Adds a mesh of loose triangles."""
        uv, material = self._rng.random((len(mesh.faces), 3, 2)), self._material(kind)
        mesh.vertex_attributes["uv0"] = uv.reshape(-1, 2)
        self.scene.objects.append(sv.Object(mesh, material=material))
        self.faces += [
            Face(*each, np.ones((3, 4)), material) for each in zip(mesh.triangles, uv, strict=True)
        ]

    def _floor(self):
        corners, material = np.array([(-9.0, 0, -5), (0, 0, 9), (9, 0, -5)]), sv.Material((1, 1, 1))
        self.faces.append(Face(corners, np.zeros((3, 2)), np.ones((3, 4)), material))
        return sv.Object(raw(corners, [(0, 1, 2)]), material=material)

    def _thing(self, kind):
        rng = self._rng
        corners = rng.uniform(-0.5, 0.5, (3, 1, 3)) + rng.uniform(-1.3, 1.3, (3, 3, 3))
        uv, colors = rng.uniform(-0.3, 1.3, (3, 3, 2)), np.full((3, 3, 4), 255, np.uint8)
        mesh = raw(corners.reshape(-1, 3), np.arange(9).reshape(3, 3))
        mesh.vertex_attributes["uv0"] = uv.reshape(-1, 2)
        if kind == "faded":
            colors = rng.integers(0, 256, (3, 3, 4), np.uint8)
            mesh.visual.vertex_colors = colors.reshape(-1, 4)
        material, count = self._material(kind), rng.integers(1, 3)
        places = np.array([self._place(1.3) for _ in range(count)])
        thing, posed = sv.Object(mesh, places, material=material), [corners] * count
        if rng.random() < 0.4:  # a skin, with a pose for each instance
            weights = rng.dirichlet((1, 1), 9)
            thing.rig = sv.Rig(joints=np.tile((0, 1), (9, 1)), weights=weights)
            thing.joint_matrices = np.array([[np.eye(4), self._place(0)] for _ in range(count)])
            blends = np.einsum("vj,njab->nvab", weights, thing.joint_matrices)
            posed = (np.matvec(blends[..., :3, :3], mesh.vertices) + blends[..., :3, 3]).reshape(-1, 3, 3, 3)
        for place, own in zip(places, posed, strict=True):
            in_world = own @ place[:3, :3].T + place[:3, 3]
            self.faces += [Face(*each, material) for each in zip(in_world, uv, colors / 255, strict=True)]
        return thing

    def _place(self, height):
        rng, place = self._rng, np.eye(4)
        place[:3, :3] = Rotation.random(random_state=rng).as_matrix() * rng.choice([-1, 0.8, 1], 3)
        place[:3, 3] = rng.uniform(-0.7, 0.7, 3) * (1, 0.3, 1) + (0, height, 0)
        return place

    def _material(self, kind):
        rng = self._rng
        image = rng.integers(60, 256, (3, 4, 4), np.uint8)
        image[..., 3] = rng.choice([0, 90, 170, 255], (3, 4))
        repeat, mirror, smooth = (rng.random(3) < 0.6).tolist()
        textures = [sv.Texture(image, repeat=(repeat,) * 2, mirror=(mirror,) * 2, smooth=smooth)]
        options = {
            "opaque": {},
            "masked": {"textures": textures, "alpha_cutoff": 0.5},
            "blended": {"textures": textures, "translucent": True},
            "tinted": {"transmission": tuple(rng.uniform(0.1, 0.8, 3))},
            "stained": {"textures": textures, "transmission": (0.8, 0.8, 0.7)},
            "faded": {"translucent": True, "alpha": 0.9},
        }
        return sv.Material(tuple(rng.uniform(0.4, 1, 3)), **options[kind])

    def _light(self, kind, intensity):
        place = self._rng.uniform((-3, 4.5, -3), (3, 6, 3))
        light = {
            "sun": lambda: sv.DirectionalLight(-place),
            "lamp": lambda: sv.PointLight(place),
            "lamp among them": lambda: sv.PointLight(place / (4, 3.5, 4)),
            "spot": lambda: sv.SpotLight(place, -place, 25, beam=15),
            "headlight": lambda: sv.Headlight(direction=(0.5, -0.4, -1), shadows=True),
            "projector": lambda: sv.Projector(place, -place, WHITE, fov=178),
            "parallel projector": lambda: sv.ParallelProjector(
                (0, 1.5, 0), -place, WHITE, window=(-30, -30, 30, 30)
            ),
            "wide sun": lambda: sv.DirectionalLight(-place, source_angle=12),
            "ball": lambda: sv.PointLight(place, source_radius=0.5),
            "panel": lambda: sv.RectLight(place, (0, -1, 0), (1.2, 0.7), (0, 0, -1)),
        }[kind]()
        light.intensity = intensity
        return light

    def picture(self, size, samples=1):
        """NaN where it is not judged."""
        shifts = FOUR_SAMPLES if samples == 4 else [(0, 0)]
        return np.mean([self._at(size, shift).clip(0, 1) for shift in shifts], axis=0).reshape(*size[::-1], 3)

    def _at(self, size, shift):
        starts, steps = (
            (rays + shift[0] * (rays[0, 1] - rays[0, 0]) + shift[1] * (rays[0, 0] - rays[1, 0])).reshape(
                -1, 3
            )
            for rays in self.scene.camera.rays(size)
        )
        centres = np.reshape(self.scene.camera.rays(size), (2, -1, 3))
        fragments, pixel_steps = [], [(starts[i] - starts[0], steps[i] - steps[0]) for i in (1, size[0])]
        for face in self.faces:
            rays, far, weights = face.hit(starts, steps)
            normal = unit(np.cross(*(face.corners[1:] - face.corners[0])))
            normals = -np.sign(steps[rays] @ normal)[:, None] * normal
            reflected, passed = face.look(weights, face.weights(*centres[:, rays])[1])
            if face.material.textures:  # where texels are as small as pixels, the camera may filter them
                neighbours = (face.weights(starts[rays] + a, steps[rays] + b)[1] for a, b in pixel_steps)
                small = np.any(
                    [abs((each - weights) @ face.uv).max(axis=1) > 0.1 for each in neighbours], axis=0
                )
                reflected[small] = np.nan
            fragments.append((rays, far, weights @ face.corners, normals, reflected, passed))
        rays, far, points, normals, reflected, passed = map(np.concatenate, zip(*fragments, strict=True))
        sent = reflected * (AMBIENT + sum(self._lit(light, points, normals) for light in self.scene.lights))
        picture = np.tile(BACKGROUND, (len(starts), 1))
        for i in np.argsort(-far):
            picture[rays[i]] = sent[i] + passed[i] * picture[rays[i]]
        return picture

    def _lit(self, light, points, normals):
        x, y, z, w = light.homogeneous
        centre = (x, y, z) @ self.scene.camera.axes() if isinstance(light, sv.Headlight) else (x, y, z)
        to_light = centre - w * points
        towards, strength = unit(to_light), light.intensity * np.vecdot(normals, unit(to_light)).clip(0)
        lengths = np.linalg.norm(to_light, axis=1) if w else np.inf + strength
        if isinstance(light, sv.SpotLight):
            angles = np.degrees(np.arccos(-towards @ unit(light.direction)))
            strength *= ((light.angle - angles) / (light.angle - light.beam)).clip(0, 1)
        if isinstance(light, sv.ParallelProjector):  # its light starts at its window
            lengths = (light.position - points) @ centre
            strength *= lengths > 0
        if not (isinstance(light, sv.RectLight) or getattr(light, "source_radius" if w else "source_angle")):
            return strength[:, None] * self.through(points, towards, lengths)
        spots = (np.arange(89)[:, None] * (1, 55) % 89 + 0.5) / 89  # a Fibonacci lattice
        rays = list(rays_to(light, points, spots))
        above = np.array([np.vecdot(ray, normals) > 0 for ray, _ in rays])[..., None]  # the horizon
        shares = above * [self.through(points, ray, far) for ray, far in rays]
        return strength[:, None] * shares.sum(axis=0) / above.sum(axis=0).clip(1)

    def through(self, points, rays, lengths):
        share = np.ones((len(points), 3))
        for face in self.faces:
            met, far, weights = face.hit(points, rays)
            before = far < lengths[met]
            share[met[before]] *= face.look(weights[before])[1]
        return share
