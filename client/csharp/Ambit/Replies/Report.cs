using System;
using Ambit.Native;

namespace Ambit
{
    /// <summary>What a <see cref="Reply"/> and an <see cref="Update"/> share.</summary>
    public abstract class Report : ColumnSource
    {
        private protected Report(Handle handle, int dimensions, StorePool pool) : base(handle, dimensions, pool)
        {
        }

        /// <summary>Differs each time that the world is created, as after a restart.</summary>
        public ulong Epoch => Get(Key.Epoch).Bits;

        /// <summary>The number of ticks with writes that the world had seen.</summary>
        public ulong Version => Get(Key.Version).Bits;

        /// <summary>As set on the tick.</summary>
        public ulong? Frame => Get(Key.Frame) is var frame && frame.Count != 0 ? frame.Bits : (ulong?)null;

        /// <summary>As set on the tick.</summary>
        public double? Time => Get(Key.Time) is var time && time.Count != 0 ? time.Real : (double?)null;

        /// <summary>What has changed in the watches since the report taken before.</summary>
        public WatchEvents Events => new WatchEvents
        {
            Keys = Read<ulong>(Key.Key),
            Counts = Read<int>(Key.Count),
            Ids = Read<ulong>(Key.Id),
            Changes = Read<Change>(Key.Change),
            Bands = Read<byte>(Key.Band),
            Ended = Read<ulong>(Key.Ended),
        };

        /// <summary>The members whose turn it is to be sent, in the watches that have a budget.</summary>
        public Due Due => new Due
        {
            Keys = Read<ulong>(Key.DueKey),
            Counts = Read<int>(Key.DueCount),
            Ids = Read<ulong>(Key.DueId),
        };
    }

    /// <summary>What changed in a subscription's watches.</summary>
    public sealed class Update : Report
    {
        private static readonly Action<IntPtr> Free = C.ambit_update_free;

        internal Update(IntPtr update, int dimensions, StorePool pool)
            : base(new Handle(update, Free, nameof(Update)), dimensions, pool)
        {
        }

        /// <summary>Whether this is the first update after the server restarted.</summary>
        public bool IsReset => Get(Key.Reset).Flag;

        /// <summary>
        /// With <see cref="SubscriptionOptions.Positions"/>: the members that entered, were replaced or moved.
        /// </summary>
        public ReadOnlySpan<ulong> Moved => Read<ulong>(Key.Moved);

        /// <summary>A point for each of <see cref="Moved"/>.</summary>
        public ReadOnlySpan<double> Positions => Read<double>(Key.Position);

        /// <summary>Those of <see cref="Moved"/> that were teleported.</summary>
        public ReadOnlySpan<ulong> Teleported => Read<ulong>(Key.Teleported);

        /// <summary>
        /// With <see cref="SubscriptionOptions.Fields"/>: a row for each member that entered, was replaced or had one
        /// of them change.
        /// </summary>
        public Answer Changed => EntityRows();

        private protected override Field Get(IntPtr handle, int query, Key key) =>
            query == Own ? C.ambit_update_get(handle, key) : C.ambit_update_column(handle, key);
    }
}
