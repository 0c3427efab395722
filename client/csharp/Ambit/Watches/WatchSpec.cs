using System;
using Ambit.Native;

namespace Ambit
{
    /// <summary>
    /// What one watch or many are to watch. A region converts to one. It is immutable, and as in a query each value is
    /// shared or is a column.
    /// </summary>
    /// <remarks>
    /// The members are what the region selects, and earlier members still within the leave margin. The cap then keeps
    /// some, and then the ids of <see cref="Always(ReadOnlyMemory{ulong})"/> are added.
    /// </remarks>
    public sealed class WatchSpec
    {
        /// <summary>Watches a region.</summary>
        public WatchSpec(Region region) => Settings = new Setting[] { (Key.Where, Value.Of(region, nameof(region))) };

        private WatchSpec(Setting[] settings) => Settings = settings;

        internal Setting[] Settings { get; }

        /// <summary>Watches a region.</summary>
        public static implicit operator WatchSpec(Region region) => new WatchSpec(region);

        /// <summary>
        /// Gives every watch one anchor. A watch ends when its anchor does not exist at the end of a tick.
        /// </summary>
        public WatchSpec For(ulong anchor) => Set(Key.Anchor, anchor);

        /// <summary>Makes a watch for each anchor.</summary>
        public WatchSpec ForEach(IdParameter anchors) => Set(Key.Anchor, anchors.Value);

        /// <summary>Lets the anchor be a member.</summary>
        public WatchSpec IncludeAnchor() => Set(Key.IncludeAnchor, true);

        /// <summary>
        /// How far a member may stray before it leaves. It grows each shape, sight and visible range that the region
        /// includes, and shrinks each that it excludes. Other tests act at once.
        /// </summary>
        public WatchSpec LeaveMargin(RealParameter margin) => Set(Key.Margin, margin.Value);

        /// <summary>
        /// For members, takes the place of the first region's shapes. That region's other tests still apply. The leave
        /// margin applies to this one.
        /// </summary>
        public WatchSpec StayWhile(Region region) => Set(Key.StayWhile, Value.Of(region, nameof(region)));

        /// <summary>
        /// Keeps only those with the least distance / priority, ties by id; 0 for no cap. The leave margin favours
        /// members.
        /// </summary>
        public WatchSpec Cap(IntegerParameter count) => Set(Key.Cap, count.Value);

        /// <summary>The most members that are in <see cref="Report.Due"/> in one tick; 0 for none.</summary>
        public WatchSpec Budget(IntegerParameter count) => Set(Key.Budget, count.Value);

        /// <summary>Up to 255 rising distances. A member's band is the number of them that it is beyond.</summary>
        public WatchSpec Bands(params double[] limits) =>
            Set(Key.BandLimits, Value.Shared<double>(Require.NotNull(limits, nameof(limits))));

        /// <summary>What the cap, the budget and the bands measure from. The default is the anchor's centre.</summary>
        public WatchSpec From(PointParameter point) => Set(Key.From, point.Value);

        /// <summary>Members wherever they are, such as a party.</summary>
        public WatchSpec Always(ReadOnlyMemory<ulong> ids) =>
            new WatchSpec(Settings.Without(Key.AlwaysCount).With(Key.Always, Value.Shared(ids)));

        /// <summary>The same with a list for each watch: the lists end to end, and the length of each.</summary>
        public WatchSpec Always(ReadOnlyMemory<ulong> ids, ReadOnlyMemory<int> counts) =>
            Always(ids).Set(Key.AlwaysCount, Value.Shared(counts));

        internal ulong? AnchorOf(int row)
        {
            Value? anchors = Settings.Find(Key.Anchor);
            return anchors?.Source is Column<ulong> each ? each.Values.Span[row] : anchors?.Bits;
        }

        private WatchSpec Set(Key key, Value value) => new WatchSpec(Settings.With(key, value));
    }
}
