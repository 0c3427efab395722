from dataclasses import dataclass

from ambit import _arrays
from ambit._arrays import Reals
from ambit._fields import Fields
from ambit._schema import Key


@dataclass(frozen=True, eq=False)
class Body:
    """A set of spheres, shared by the entities that name it, whose own radius is then not used."""

    name: str
    centers: Reals
    """A row for each sphere, measured from the entity's position, unturned."""
    radii: Reals
    """One for each sphere."""

    def _encode(self, dimensions: int) -> Fields:
        radii = _arrays.shaped("radii", _arrays.reals("radii", self.radii), ("n",))
        fields = Fields().text(Key.NAME, "name", self.name).array(Key.RADIUS, radii)
        return fields.reals(Key.CENTER, "centers", self.centers, (len(radii), dimensions))
