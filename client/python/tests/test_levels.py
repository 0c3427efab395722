import numpy as np
import pytest

import ambit


def test_heights_are_rows_of_columns_in_any_layout(client, world):
    heights = np.asfortranarray(np.arange(12, dtype=np.float32).reshape(3, 4))
    tick = world.tick()
    tick.define_geometry(ambit.HeightField("land", heights, cell=2))
    tick.set_heights("land", [[50], [60]], row=1, column=3)
    tick.upsert_obstacles(1, "land")
    world.run(tick)
    heights[1:, 3] = 50, 60
    assert np.array_equal(client.level(world.name).geometries[0].heights, heights)
    ground = world.ask(ambit.Ground([(4, 2, 99), (6, 4, 99)]))
    assert ground.ground_heights == pytest.approx([heights[1, 2], heights[2, 3]])
    with pytest.raises(ValueError, match="heights: must have shape"):
        tick.set_heights("land", [1, 2])


def test_many_obstacles_share_a_value_or_have_one_each(client, world):
    tick = world.tick()
    tick.define_geometry(ambit.SolidBox("crate", (1, 1, 1)))
    tick.define_geometry(ambit.SolidBox("wall", (1, 9, 9)))
    tick.upsert_obstacles([1, 2], "crate", np.eye(2, 3), orientation=(0, 0, 0, 1), tags=4)
    tick.update_obstacles([1, 2], geometry=np.array(["wall", "crate"]), scale=[2, 3], phase=5)
    world.run(tick)
    got = [
        (o.geometry, o.position.tolist(), o.orientation[3], o.scale, o.tags, o.phase)
        for o in client.level(world.name).obstacles
    ]
    assert got == [("wall", [1, 0, 0], 1, 2, 4, 5), ("crate", [0, 1, 0], 1, 3, 4, 5)]
