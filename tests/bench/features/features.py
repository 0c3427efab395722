"""What is timed, in the commands of tests/scenarios/README.md. A {name} is a value of the scene."""

from dataclasses import dataclass

from scenes import (
    Bodies,
    History,
    Instances,
    Level,
    MeshLevel,
    OneBody,
    Phases,
    Pile,
    Race,
    Scene,
    Stealth,
)

MOVES = "set id={ids} position={moved} f32=1", "set id={ids} position={position} f32=1"
STEERING = "set id={ids} velocity={velocity}", "set id={ids} velocity={other_velocity}"
FEW_MOVES = "set id={few_ids} position={few_moved}", "set id={few_ids} position={few_position}"
TEN = "1,2,3,4,5,6,7,8,9,10"
DOORS = tuple(
    f"set_obstacle id={TEN} position={{{sites}}}" for sites in ("few_moved_sites", "few_sites")
)
CRATERS = tuple(
    f"set_heights geometry=land column=5 row=5 columns=2 heights={z},{z},{z},{z}" for z in (-3, 1)
)
SPHERE = "(around radius=30)"
UNBLOCKED = f"(and {SPHERE} (unblocked eye_height=1))"
OCTAGON = "30,12,12,30,-12,30,-30,12,-30,-12,-12,-30,12,-30,30,-12"


@dataclass
class Feature:
    """`ticks` are timed in turn, after `before`. A tick is a command, or a list of them."""

    name: str
    scene: type
    ticks: tuple
    # What a tick's cost is divided among: each asker, each entity, or so many.
    per: str | int = "asker"
    before: tuple = ()
    after: tuple = ()
    # Whether the same ticks without `before` are timed too, and their cost is taken off.
    net: bool = False
    # The arguments of the nearest thing that the `ambit` command does, for one question.
    command: str = ""


def ask(name, text, scene=Scene, **others):
    return Feature(name, scene, (f"ask {text}",), **others)


def select(name, region, expression, scene=Scene, keys=""):
    count = " --count" if "count_only" in keys else ""
    command = f"query --anchor {{asker}} '{expression}'{count}" if expression else ""
    return ask(name, f"select anchor*={{askers}} where={region} {keys}", scene, command=command)


def nearest(name, count, scene=Scene, region="(everything)"):
    text = f"select anchor*={{askers}} where={region} order=distance limit={count}"
    return ask(name, text, scene, command=f"nearest -k {count} --at {{center}}")


def watch(name, region, keys="", scene=Scene, ticks=MOVES, command="", then=(), last=()):
    return Feature(
        f"watch {name}",
        scene,
        ticks,
        per={MOVES: "asker", STEERING: "asker", CRATERS: 1}.get(ticks, 10),
        before=(f"watch key={{keys}} anchor*={{askers}} where={region} {keys}", "time", *then),
        after=(*last, "drop key={keys}"),
        net=True,
        command=f"watch --anchor {{asker}} --seconds 0.001 {command}" if command else "",
    )


def followed(name, keys="", options="", ticks=MOVES):
    subscribe = f"subscribe s name={{world}} keep_positions=1 {options}"
    then = (subscribe, "follow key={keys}", "wait", "use w")
    return watch(name, SPHERE, keys, ticks=ticks, then=then, last=("close s",))


def write(name, *ticks, scene=Scene, per="entity", **others):
    return Feature(f"write {name}", scene, ticks, per, **others)


def field(key, value=None):
    return write(key, f"set id={{ids}} {key}={{{value or key}}}")


def on_terrain(kind, scene):
    """What depends on how the terrain is held."""
    lands = (f"define_geometry name=land {{{land}}}" for land in ("lifted_land", "land"))
    questions = {
        "cast": "cast from*={centers} to*={ends}",
        "sweep": "cast from*={centers} to*={ends} radius=0.5",
        "sight": "line_of_sight anchor*={askers} other_id*={partners} eye_height=1",
        "course": "course anchor*={askers} velocity=10,0,0 seconds=3",
        "ground": "ground position*={centers} step=2",
        "contacts": "obstacle_contacts anchor*={askers}",
        "fit": "fit shape=(sphere center*={ends} radius=3)",
        "unblocked": f"select anchor*={{askers}} where={UNBLOCKED}",
    }
    return [
        *(ask(f"level {name}, {kind}", text, scene) for name, text in questions.items()),
        write(f"level {kind}", *lands, scene=scene),
    ]


# The first is what the others are compared with.
FEATURES = [
    select("sphere", SPHERE, "around(30)"),
    ask("fixed spheres", "select where=(sphere center*={centers} radius=30)"),
    select("inside", f"(inside {SPHERE})", "inside(around(30))"),
    select("box", "(anchored (box low=-27,-27,-27 high=27,27,27))", ""),
    select("circle", "(anchored (circle center=0,0 radius=30))", "anchored(circle(0,0; 30))"),
    select(
        "cone",
        "(turned (cone from=0,0,0 direction=1,0,0 half_angle=0.8 range=30))",
        "turned(cone(0,0,0; 1,0,0; 0.8; 30))",
    ),
    select(
        "sector",
        "(turned (sector center=0,0 direction=1,0 half_angle=0.8 radius=30))",
        "turned(sector(0,0; 1,0; 0.8; 30))",
    ),
    select("polygon", f"(turned (polygon points={OCTAGON}))", ""),
    select("capsule", "(turned (capsule from=0,0,0 to=40,0,0 radius=15))", ""),
    select("oriented box", "(turned (oriented_box center=0,0,0 half_extents=30,20,20))", ""),
    select("ring", f"(and {SPHERE} (not (around radius=10)))", "around(30) and not around(10)"),
    select("tag", f"(and {SPHERE} (any_tag tags=2))", "around(30) and any_tag(2)"),
    select("rare tag", f"(and {SPHERE} (all_tags tags=1))", "around(30) and all_tags(1)"),
    select(
        "not same group", f"(and {SPHERE} (not (same_group)))", "around(30) and not group(anchor)"
    ),
    select("same group", "(same_group)", "group(anchor)"),
    select("sphere or group", f"(or {SPHERE} (same_group))", "around(30) or group(anchor)"),
    select("ids", "(one_of id={partners} count={ones})", ""),
    select("visible", "(visible)", "visible"),
    select("visible on the ground", "(visible on_ground=1)", ""),
    select("shared tag", f"(and {SPHERE} (shares_tag tags=3))", ""),
    select("party fog with tags", "(seen_by (same_group) shares_tag=3)", ""),
    select("party fog", "(seen_by (same_group))", "seen_by(group(anchor))"),
    ask("team fog", "select where=(seen_by (any_tag tags=1))", command="query seen_by(any_tag(1))"),
    select("count", SPHERE, "around(30)", keys="count_only=1"),
    select("count of a tag", "(any_tag tags=2)", "any_tag(2)", keys="count_only=1"),
    select("with fields", SPHERE, "", keys="with=positions,radii,tags,distances"),
    select("by distance", SPHERE, "", keys="order=distance"),
    select("by id", SPHERE, "", keys="order=id"),
    select("ahead", SPHERE, "", keys="ahead=0.5"),
    nearest("nearest 8", 8),
    nearest("nearest 50", 50),
    nearest("nearest with a tag", 1, region="(any_tag tags=1)"),
    ask(
        "cast",
        "cast from*={centers} to*={ends} radius=0.5",
        command="cast --from {center} --to 0,0,0 --first",
    ),
    ask("line of sight", "line_of_sight anchor*={askers} other_id*={partners}"),
    ask("course", "course anchor*={askers} velocity=10,0,0 seconds=3"),
    ask("fit", "fit shape=(sphere center*={ends} radius=3)"),
    ask("touch", "touch anchor*={askers} other_id*={partners}"),
    ask("pairs", "pairs", per="entity", command="pairs"),
    ask("pairs between groups", "pairs skip_same_group=1", per="entity"),
    ask("pairs ahead", "pairs seconds=0.5", per="entity", command="pairs --within 0.5"),
    watch("sphere", SPHERE, command="around(30)"),
    watch("margin", SPHERE, "margin=4", command="around(30) --margin 4"),
    watch("tag", f"(and {SPHERE} (any_tag tags=2))"),
    watch("visible", "(visible)", command="visible"),
    watch("circle", "(anchored (circle center=0,0 radius=30))"),
    watch("not same group", f"(and {SPHERE} (not (same_group)))"),
    watch("bands", SPHERE, "band_limits=10,20", command="around(30) --bands 10,20"),
    watch("stay", SPHERE, "stay_while=(around radius=40)"),
    watch("always", SPHERE, "always={partners} always_count={ones}"),
    watch("capped", SPHERE, "cap=8"),
    watch("capped 8, wide", "(around radius=2000)", "cap=8", command="around(2000) --cap 8"),
    watch("capped 50, unbounded", "(everything)", "cap=50", command="all --cap 50"),
    watch("sphere or group", f"(or {SPHERE} (same_group))"),
    watch("party fog", "(seen_by (same_group))"),
    watch("shared tag", f"(and {SPHERE} (shares_tag tags=3))"),
    watch("bands with a margin", SPHERE, "band_limits=10,20 margin=1"),
    watch("budget", SPHERE, "budget=4"),
    followed("followed"),
    followed("followed, budget", "budget=4"),
    followed("followed, fields", options="with=velocities,orientations,tags", ticks=STEERING),
    watch("sphere, 10 move", SPHERE, ticks=FEW_MOVES),
    watch("capped, 10 move", "(everything)", "cap=8", ticks=FEW_MOVES),
    watch("sphere or group, 10 move", f"(or {SPHERE} (same_group))", ticks=FEW_MOVES),
    watch("party fog, 10 move", "(seen_by (same_group))", ticks=FEW_MOVES),
    Feature(
        "watch add, drop",
        Scene,
        (f"watch key={{keys}} anchor*={{askers}} where={SPHERE}", "drop key={keys}"),
    ),
    write("move", *MOVES),
    write("10 move", *FEW_MOVES, per=10),
    write(
        "teleport",
        "teleport id={asker} position=0,0,0",
        "teleport id={asker} position={center}",
        per=1,
    ),
    *map(field, ("radius", "tags", "velocity", "orientation", "group", "sight")),
    field("add_tags", "tags"),
    write("upsert", "upsert {entities}", command="load {dump}"),
    write("remove, add", "remove id={ids}", "upsert {entities}"),
    select("visible with stealth", "(visible)", "visible", Stealth),
    select("party fog with stealth", "(seen_by (same_group))", "", Stealth),
    watch("visible with stealth", "(visible)", scene=Stealth),
    watch("capped by priority", SPHERE, "cap=8", Stealth),
    watch("capped by priority, wide", "(around radius=2000)", "cap=8", Stealth),
    watch("capped, budget", SPHERE, "cap=8 budget=4", Stealth),
    *(write(key, f"set id={{ids}} {key}={{{key}}}", scene=Stealth) for key in Stealth.fields),
    select("sphere in small phases", SPHERE, "around(30)", Phases),
    select("same phase", "(same_phase)", "phase(anchor)", Phases),
    nearest("nearest in small phases", 8, Phases),
    watch("in small phases", SPHERE, scene=Phases),
    write("phase", "set id={ids} phase={phase}", scene=Phases),
    select("sphere in instances", SPHERE, "around(30)", Instances),
    nearest("nearest in instances", 8, Instances),
    ask("cast in instances", "cast anchor*={askers} from*={centers} to*={ends}", Instances),
    ask("pairs in instances", "pairs", Instances, per="entity", command="pairs"),
    watch("in instances", SPHERE, scene=Instances),
    nearest("nearest in a pile", 8, Pile),
    select("sphere among bodies", SPHERE, "around(30)", Bodies),
    ask("pairs among bodies", "pairs", Bodies, per="entity", command="pairs"),
    ask("cast of a body", "cast from*={centers} to*={ends} body=car", Bodies),
    watch("among bodies", SPHERE, scene=Bodies),
    write("body", "set id={cars} body={names}", scene=Bodies, per="asker"),
    select("sphere, no body near", SPHERE, "around(30)", OneBody),
    select("rewound", SPHERE, "", History, "at_frame=4"),
    select("between ticks", SPHERE, "", History, "at_time=4.5"),
    ask(
        "one between ticks",
        "select where=(sphere center={center} radius=30) at_time=6.5",
        History,
        per=1,
        command="query --at-time 6.5 'sphere({center}; 30)'",
    ),
    write(
        "with history",
        "set id={askers} position={ends}",
        "set id={askers} position={centers}",
        scene=History,
        per="asker",
    ),
    *on_terrain("field", Level),
    select("level unused, sphere", SPHERE, "around(30)", Level),
    # It has a range, since an asker that is walled in would test its line to every entity.
    select(
        "level nearest unblocked",
        "(and (any_tag tags=2) (unblocked))",
        "",
        Level,
        "order=distance limit=1 within=100",
    ),
    select("level visible", "(visible unblocked=1)", "visible(unblocked)", Level),
    select("level party fog", "(seen_by (same_group) unblocked=1)", "", Level),
    ask("level team fog", "select where=(seen_by (any_tag tags=1) unblocked=1)", Level),
    watch("level unblocked", UNBLOCKED, scene=Level),
    watch("level party fog", "(seen_by (same_group) unblocked=1)", scene=Level),
    watch("level, 10 move", UNBLOCKED, scene=Level, ticks=FEW_MOVES),
    watch("level, 10 doors", UNBLOCKED, scene=Level, ticks=DOORS),
    watch("level, crater", UNBLOCKED, scene=Level, ticks=CRATERS),
    write(
        "level remove, add",
        "remove_obstacle id={keys}",
        "upsert_obstacle {walls}",
        scene=Level,
        per="asker",
    ),
    write(
        "level move",
        "set_obstacle id={keys} position={moved_sites}",
        "set_obstacle id={keys} position={sites}",
        scene=Level,
        per="asker",
    ),
    write("level 10 doors", *DOORS, scene=Level, per=10),
    write("level crater", *CRATERS, scene=Level, per=1),
    *on_terrain("mesh", MeshLevel),
    ask("project", "project track=ring points={ground_centers}", Race),
    ask("locate", "locate track=ring along={alongs}", Race),
    ask("standings", "standings track=ring", Race, per="entity"),
    ask("gap", "gap anchor*={askers} other_id*={partners}", Race),
    ask("neighbors", "neighbors anchor*={askers} within=100", Race),
    ask("overtake", "overtake anchor*={askers}", Race),
    ask("steer", "steer anchor*={askers} lead=20", Race),
    select(
        "track range", "(anchored (track_range along=0,100))", "anchored(track(along 0,100))", Race
    ),
    write("drive", *MOVES, scene=Race),
    write("put on track", "put_on_track id={ids} track=ring", scene=Race),
    write(
        "move on track",
        "move_on_track id={askers} track=ring along={alongs}",
        scene=Race,
        per="asker",
    ),
]
