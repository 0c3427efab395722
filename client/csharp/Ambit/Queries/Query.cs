using System;
using Ambit.Native;

namespace Ambit
{
    /// <summary>
    /// One question, or one for each anchor or each row of its columns. It is immutable, so each option returns another
    /// query, and may be asked in any number of ticks. <see cref="Tick.Ask(Query)"/> checks it.
    /// </summary>
    public abstract partial class Query
    {
        private protected Query(AskKind kind, Setting[] settings)
        {
            Kind = kind;
            Settings = settings;
        }

        internal AskKind Kind { get; }
        internal Setting[] Settings { get; private protected set; }

        /// <summary>Who exists?</summary>
        public static SelectQuery All() => new SelectQuery();

        /// <summary>Who is in a region?</summary>
        public static SelectQuery In(Region region) => All().Where(region);

        /// <summary>Who are the nearest? Nearest first.</summary>
        public static SelectQuery Nearest(int count) => All().OrderByDistance().Limit(count);
    }

    /// <summary>What every kind of query takes, in any order.</summary>
    public abstract class Query<TSelf> : Query where TSelf : Query<TSelf>
    {
        private protected Query(AskKind kind, Setting[] settings) : base(kind, settings)
        {
        }

        /// <summary>Only the entities in the region count. Several calls must all hold.</summary>
        public TSelf Where(Region region) =>
            Set(Key.Where,
                Value.Of(Settings.Find(Key.Where)?.Source is Region first ? first & region : region, nameof(region)));

        /// <summary>Gives every question one anchor, which is left out of its answer.</summary>
        public TSelf For(ulong anchor) => Set(Key.Anchor, anchor);

        /// <summary>Asks once for each anchor. A question whose anchor does not exist fails alone.</summary>
        public TSelf ForEach(IdParameter anchors) => Set(Key.Anchor, anchors.Value);

        /// <summary>Keeps the first so many of each answer: by id, unless the query has another order.</summary>
        public TSelf Limit(int count) => Set(Key.Limit, (long)count);

        /// <summary>Returns how many, and not which.</summary>
        public TSelf CountOnly() => Set(Key.CountOnly, true);

        /// <summary>Returns these columns too.</summary>
        public TSelf With(Columns columns) => Set(Key.With, (Settings.Find(Key.With)?.Bits ?? 0) | (uint)columns);

        /// <summary>Rewinds a world that keeps history. A moment that it does not hold fails the query alone.</summary>
        public TSelf AtVersion(ulong version) => Rewind(Key.AtVersion, version);

        /// <summary>Rewinds to the last tick that gave this frame number.</summary>
        public TSelf AtFrame(ulong frame) => Rewind(Key.AtFrame, frame);

        /// <summary>Rewinds to a game time, which may lie between two ticks.</summary>
        public TSelf AtTime(double time) => Rewind(Key.AtTime, time);

        /// <summary>After any rewinding, moves every entity on by this many seconds of its velocity.</summary>
        public TSelf Ahead(double seconds) => Set(Key.Ahead, seconds);

        private protected TSelf Set(Key key, Value value) => Copy(Settings.With(key, value));

        private protected TSelf Place(Placement placement) => Set(Key.Placement, (long)placement);

        private protected TSelf Copy(Setting[] settings)
        {
            var copy = (TSelf)MemberwiseClone();
            copy.Settings = settings;
            return copy;
        }

        private TSelf Rewind(Key key, Value moment) =>
            Copy(Settings.Without(Key.AtVersion).Without(Key.AtFrame).Without(Key.AtTime).With(key, moment));
    }

    /// <summary>A kind of query that has no options of its own.</summary>
    public sealed class PlainQuery : Query<PlainQuery>
    {
        internal PlainQuery(AskKind kind, params Setting[] settings) : base(kind, settings)
        {
        }
    }

    /// <summary>From <see cref="Query.In"/> or <see cref="Query.Nearest"/>.</summary>
    public sealed class SelectQuery : Query<SelectQuery>
    {
        internal SelectQuery() : base(AskKind.Select, Array.Empty<Setting>())
        {
        }

        /// <summary>Lets a question's anchor appear in its answer.</summary>
        public SelectQuery IncludeAnchor() => Set(Key.IncludeAnchor, true);

        /// <summary>
        /// Accepts a superset of the exact answer, whose extras are within the distance kernel's error.
        /// </summary>
        public SelectQuery Conservative() => Set(Key.Conservative, true);

        /// <summary>Lowest id first.</summary>
        public SelectQuery OrderById() => Set(Key.Order, (long)Order.Id);

        /// <summary>Nearest first, ties by id. Distance is to an entity's surface, and 0 inside it.</summary>
        public SelectQuery OrderByDistance() => Set(Key.Order, (long)Order.Distance);

        /// <summary>What distances are measured from. The default is the anchor's centre.</summary>
        public SelectQuery From(PointParameter point) => Set(Key.From, point.Value);

        /// <summary>Keeps only the entities at most this far away.</summary>
        public SelectQuery Within(RealParameter range) => Set(Key.Within, range.Value);
    }
}
