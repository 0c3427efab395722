using System;
using Ambit.Native;

namespace Ambit
{
    public abstract partial class Query
    {
        /// <summary>
        /// Where on the track are these points, given as x, y, x, y...? One question, with a place for each point.
        /// </summary>
        public static ProjectQuery Project(string track, ReadOnlyMemory<double> points) =>
            new ProjectQuery(Named(track), (Key.Points, Value.Shared(points)));

        /// <summary>
        /// Where in the world are these places? One question, with <see cref="Answer.GroundPoints"/>.
        /// </summary>
        public static PlainQuery Locate(string track, TrackPlaces places) =>
            new PlainQuery(
                AskKind.Locate, Named(track),
                places.InWorldUnits ? (Key.Along, Value.Shared(places.Alongs))
                    : (Key.TrackDistance, Value.Shared(places.Distances)),
                (places.AcrossKey, Value.Shared(places.Across)));

        /// <summary>The same for one place.</summary>
        public static PlainQuery Locate(string track, TrackPlace place) =>
            new PlainQuery(
                AskKind.Locate, Named(track), (place.Forward.Key, new Value(place.Forward)),
                (place.Across.Key, new Value(place.Across)));

        /// <summary>The race order. One question, whose rows are the vehicles on the track's family.</summary>
        public static PlainQuery Standings(string track) => new PlainQuery(AskKind.Standings, Named(track));

        /// <summary>
        /// How far ahead is the other, by the shorter way and ignoring laps? The answer is the other, with
        /// <see cref="Answer.Gaps"/> that are negative if it is behind.
        /// </summary>
        public static PlainQuery Gap(IdParameter vehicles, IdParameter others) =>
            Between(AskKind.Gap, vehicles, others);

        /// <summary>
        /// Who is ahead on the vehicle's track? Nearest first, for up to a lap, with <see cref="Answer.Gaps"/>.
        /// </summary>
        public static NeighborsQuery Neighbors(IdParameter vehicles) =>
            new NeighborsQuery((Key.Anchor, vehicles.Value));

        /// <summary>How can the vehicle ahead be passed? Read <see cref="Answer.Passing"/>.</summary>
        public static OvertakeQuery Overtake(IdParameter vehicles) => new OvertakeQuery((Key.Anchor, vehicles.Value));

        /// <summary>
        /// Which point of the racing line, this far ahead in world units, should the vehicle steer at? Read
        /// <see cref="Answer.GroundPoints"/>.
        /// </summary>
        public static SteerQuery Steer(IdParameter vehicles, RealParameter ahead) =>
            new SteerQuery((Key.Anchor, vehicles.Value), (Key.Lead, ahead.Value));

        /// <summary>The same, in steps of <see cref="TrackDistance"/>.</summary>
        public static SteerQuery SteerByDistance(IdParameter vehicles, DistanceParameter ahead) =>
            new SteerQuery((Key.Anchor, vehicles.Value), (Key.LeadDistance, ahead.Value));

        private static Setting Named(string track) => (Key.Track, Value.Of(track, nameof(track)));
    }

    /// <summary>From <see cref="Query.Project"/>. The nearest stretch wins, within the first lap.</summary>
    public sealed class ProjectQuery : Query<ProjectQuery>
    {
        internal ProjectQuery(params Setting[] settings) : base(AskKind.Project, settings)
        {
        }

        /// <summary>Reads the points as one vehicle's path, which starts within half a lap of distance 0.</summary>
        public ProjectQuery Follow() => Set(Key.Follow, true);

        /// <summary>Or follows each point from a place of its own, in world units and with laps included.</summary>
        public ProjectQuery FollowFrom(ReadOnlyMemory<double> alongs) => Set(Key.Along, Value.Shared(alongs));
    }

    /// <summary>From <see cref="Query.Neighbors"/>.</summary>
    public sealed class NeighborsQuery : Query<NeighborsQuery>
    {
        internal NeighborsQuery(params Setting[] settings) : base(AskKind.Neighbors, settings)
        {
        }

        /// <summary>Looks back instead. The gaps are then negative.</summary>
        public NeighborsQuery Behind() => Set(Key.Behind, true);

        /// <summary>The farthest to look, in world units.</summary>
        public NeighborsQuery Within(RealParameter gap) => Set(Key.Within, gap.Value);

        /// <summary>Counts the vehicles on the track's parent and branches too.</summary>
        public NeighborsQuery WholeFamily() => Set(Key.WholeFamily, true);
    }

    /// <summary>From <see cref="Query.Overtake"/>.</summary>
    public sealed class OvertakeQuery : Query<OvertakeQuery>
    {
        internal OvertakeQuery(params Setting[] settings) : base(AskKind.Overtake, settings)
        {
        }

        /// <summary>The farthest to look, in world units.</summary>
        public OvertakeQuery Within(RealParameter gap) => Set(Key.Within, gap.Value);

        /// <summary>
        /// A third vehicle is in the way if it is this near either of the two, nose to tail.
        /// </summary>
        public OvertakeQuery Clearance(RealParameter clearance) => Set(Key.Clearance, clearance.Value);

        /// <summary>Puts the steering points this far past the vehicle ahead.</summary>
        public OvertakeQuery Lead(RealParameter lead) => Set(Key.Lead, lead.Value);
    }

    /// <summary>From <see cref="Query.Steer"/>.</summary>
    public sealed class SteerQuery : Query<SteerQuery>
    {
        internal SteerQuery(params Setting[] settings) : base(AskKind.Steer, settings)
        {
        }

        /// <summary>Aims there across the track, rather than at the racing line.</summary>
        public SteerQuery Cross(RealParameter cross) => Set(Key.Cross, cross.Value);

        /// <summary>Steers for this track or branch of the vehicle's family, such as the pit lane.</summary>
        public SteerQuery Toward(string track) => Set(Key.Track, Value.Of(track, nameof(track)));
    }
}
