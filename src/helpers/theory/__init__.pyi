from .bounds import (
    box_cover as box_cover,
    covering_size as covering_size,
    elimination_size as elimination_size,
    estimation_size as estimation_size,
    finite_class_sizes as finite_class_sizes,
    imperfect_sizes as imperfect_sizes,
    printed_vc_size as printed_vc_size,
    vc_size as vc_size,
)
from .decoys import DecoyWorld as DecoyWorld, Group as Group, near_tight_world as near_tight_world
from .infinite import BoxWorld as BoxWorld, CouponWorld as CouponWorld
from .selectors import SelectorWorld as SelectorWorld
from .shattering import sauer_bound as sauer_bound, separating_plane as separating_plane
from .subspaces import LinearWorld as LinearWorld, principal_subspace as principal_subspace
from .two_views import TwoViewWorld as TwoViewWorld, best_accuracy as best_accuracy
from .verdict import (
    Verdict as Verdict,
    crossing_size as crossing_size,
    smallest_size as smallest_size,
)
from .verifier import verify as verify
