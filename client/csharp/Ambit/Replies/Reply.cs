using System;
using System.Collections.Generic;
using Ambit.Native;

namespace Ambit
{
    /// <summary>What a tick that was applied returned. <see cref="ColumnSource"/> says how long spans last.</summary>
    public sealed class Reply : Report
    {
        private static readonly Action<IntPtr> Free = C.ambit_reply_free;

        internal Reply(IntPtr reply, int dimensions, StorePool pool)
            : base(new Handle(reply, Free, nameof(Reply)), dimensions, pool)
        {
        }

        /// <summary>Counts up from 1 with each tick sent through one <see cref="World"/>.</summary>
        public ulong Sequence => Get(Key.Sequence).Bits;

        /// <summary>
        /// Whether this <see cref="World"/> has sent its state again, after a restart, since its last reply.
        /// </summary>
        public bool Recovered => Get(Key.Recovered).Flag;
        /// <summary>A writer has not returned in time after a restart, so what only it held is gone.</summary>
        public bool WriterLost => Get(Key.WriterLost).Flag;

        /// <summary>
        /// Whether other writers have yet to return after a restart, so that answers lack their entities.
        /// </summary>
        public bool Restoring => Get(Key.Restoring).Flag;

        /// <summary>
        /// Whether the <see cref="World"/> has a grace period, and owned nothing until now. If this is not its first
        /// reply, the grace ran out and its entities were removed.
        /// </summary>
        public bool OwnershipBegun => Get(Key.OwnershipBegun).Flag;

        /// <summary>
        /// The writes of an outage that the server would have refused, such as of an unknown body: a message for each.
        /// They changed nothing, and the rest of their ticks applied.
        /// </summary>
        public IReadOnlyList<string> LeftOut => Texts(Own, Key.LeftOut);

        /// <summary>Removed ids that named no entity. These are ordinary races, not errors.</summary>
        public ReadOnlySpan<ulong> UnknownRemoves => Read<ulong>(Key.UnknownRemoves);
        /// <summary>The same, of changes to other fields than position.</summary>
        public ReadOnlySpan<ulong> UnknownPatches => Read<ulong>(Key.UnknownPatches);
        /// <summary>The same, of moves.</summary>
        public ReadOnlySpan<ulong> UnknownMoves => Read<ulong>(Key.UnknownMoves);
        /// <summary>The same, of the calls that name a track.</summary>
        public ReadOnlySpan<ulong> UnknownPlacings => Read<ulong>(Key.UnknownPlacings);
        /// <summary>Ids that named no obstacle.</summary>
        public ReadOnlySpan<ulong> UnknownObstacles => Read<ulong>(Key.UnknownObstacles);

        /// <summary>The answers to a query of the tick that this replies to.</summary>
        /// <exception cref="AmbitException">The query failed as a whole.</exception>
        public Answers this[QueryTicket ticket] => new Answers(this, ticket.Index);

        /// <summary>Why a query failed as a whole, or null if it did not.</summary>
        public unsafe AmbitException? GetError(QueryTicket ticket)
        {
            using Lease reply = Handle.Lease();
            Field counts;
            return C.ambit_reply_column(reply, (uint)ticket.Index, Key.Count, &counts).ToError();
        }

        private protected override Field Get(IntPtr handle, int query, Key key) =>
            query == Own ? C.ambit_reply_get(handle, key) : C.ambit_reply_column(handle, (uint)query, key);
    }
}
