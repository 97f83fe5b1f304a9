"""Every built-in scene, in chapters and in teaching order. A scene is built only when it is asked for."""

from volumes.gallery.approximate.acne import ACNE, PETER_PANNING
from volumes.gallery.approximate.blobs import BLOBS
from volumes.gallery.approximate.cascades import CASCADES
from volumes.gallery.approximate.filters import PCF, PCF_TAPS, PCSS
from volumes.gallery.approximate.light_bleeding import LIGHT_BLEEDING
from volumes.gallery.approximate.light_view import SHADOW_MAP
from volumes.gallery.approximate.planar import PLANAR
from volumes.gallery.approximate.shimmer import SHIMMER
from volumes.gallery.approximate.warping import WARPING
from volumes.gallery.dungeon.level import DUNGEON
from volumes.gallery.lesson import Chapter, Lesson
from volumes.gallery.lighting.courtyard import COURTYARD
from volumes.gallery.lighting.disco import DISCO
from volumes.gallery.lighting.lights import LIGHTS
from volumes.gallery.lighting.reused_light import REUSED_LIGHT
from volumes.gallery.lighting.shafts import SHAFTS
from volumes.gallery.per_triangle.fill import FILL
from volumes.gallery.per_triangle.leaves import LEAVES
from volumes.gallery.soft.chapel import CHAPEL
from volumes.gallery.soft.glass import GLASS
from volumes.gallery.soft.penumbra import SOFT
from volumes.gallery.soft.wedges import WEDGES
from volumes.gallery.stencil.broken_meshes import BROKEN_MESHES
from volumes.gallery.stencil.camera_in_shadow import CAMERA_IN_SHADOW
from volumes.gallery.stencil.crowd import CROWD
from volumes.gallery.stencil.far_end import FAR_CAP, FAR_PLANE
from volumes.gallery.stencil.first_steps import CUBE, TRIANGLE
from volumes.gallery.stencil.geometry_shader import GEOMETRY_SHADER
from volumes.gallery.stencil.jump import JUMP
from volumes.gallery.stencil.silhouette import SILHOUETTE
from volumes.gallery.stencil.stand_ins import STAND_INS
from volumes.gallery.stencil.stencil_bits import COUNTING

CHAPTERS = (
    Chapter(
        "Shadow volumes",
        (COURTYARD, TRIANGLE, CUBE, SILHOUETTE, COUNTING, CAMERA_IN_SHADOW, FAR_CAP, FAR_PLANE),
    ),
    Chapter("Volumes in practice", (JUMP, STAND_INS, BROKEN_MESHES, GEOMETRY_SHADER, LEAVES, FILL)),
    Chapter("Cheap shadows", (BLOBS, PLANAR)),
    Chapter(
        "Shadow maps",
        (SHADOW_MAP, ACNE, PETER_PANNING, PCF, PCF_TAPS, PCSS, CASCADES, SHIMMER, WARPING, LIGHT_BLEEDING),
    ),
    Chapter("Soft light and haze", (SOFT, WEDGES, GLASS, SHAFTS, CHAPEL)),
    Chapter("Whole scenes", (LIGHTS, CROWD, DISCO)),
    Chapter("Apart from the course", (REUSED_LIGHT, DUNGEON), in_course=False),
)
LESSONS: dict[str, Lesson] = {lesson.name: lesson for chapter in CHAPTERS for lesson in chapter.lessons}
