using System;
using System.Runtime.InteropServices;
using Ambit.Native;

namespace Ambit
{
    /// <summary>Two entities that touch.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Pair
    {
        /// <summary>The lower id.</summary>
        public ulong First { get; }
        /// <summary>The higher id.</summary>
        public ulong Second { get; }

        /// <summary>Both ids.</summary>
        public void Deconstruct(out ulong first, out ulong second) => (first, second) = (First, Second);

        /// <summary>Both ids, in brackets.</summary>
        public override string ToString() => $"({First}, {Second})";
    }

    /// <summary>
    /// Follows which pairs touch, while only the changes travel. Ask it in each tick that should report, and apply each
    /// reply in order. Use it with one world. Its spans are ascending, and last until the next <see cref="Apply"/>.
    /// </summary>
    public sealed unsafe class ContactTracker : IDisposable
    {
        private readonly object _gate = new object();
        private readonly Handle _handle;
        private Pair[] _touching = Array.Empty<Pair>();
        private Pair[] _begun = Array.Empty<Pair>();
        private Pair[] _ended = Array.Empty<Pair>();
        private int[] _begunRows = Array.Empty<int>();

        /// <summary>Follows the pairs of a query that has no limit and is not a count, or else all pairs.</summary>
        public ContactTracker(World world, PairsQuery? pairs = null)
        {
            using var call = Call.Begin(Require.NotNull(world, nameof(world)).Dimensions);
            call.Add((pairs ?? Query.Pairs()).Settings);
            IntPtr tracker;
            fixed (Field* fields = call) C.ambit_tracker_new(fields, call.Count, &tracker).Check();
            _handle = new Handle(tracker, C.ambit_tracker_free, nameof(ContactTracker));
        }

        /// <summary>Every pair that touches. Each read copies them.</summary>
        public ReadOnlySpan<Pair> Touching => Get<ulong, Pair>(Key.Touching, ref _touching);
        /// <summary>Those that the last reply added.</summary>
        public ReadOnlySpan<Pair> Begun => Get<ulong, Pair>(Key.Begun, ref _begun);
        /// <summary>Those that it took away.</summary>
        public ReadOnlySpan<Pair> Ended => Get<ulong, Pair>(Key.Ended, ref _ended);
        /// <summary>For each of <see cref="Begun"/>, its row in the answer, where its time and contact are.</summary>
        public ReadOnlySpan<int> BegunRows => Get<int, int>(Key.BegunRow, ref _begunRows);

        /// <summary>Takes the answer to <see cref="Tick.Ask(ContactTracker)"/>.</summary>
        /// <returns>False, with nothing changed, if it follows a lost reply. The next then catches up.</returns>
        /// <exception cref="AmbitException">The query failed.</exception>
        public bool Apply(Reply reply, QueryTicket ticket)
        {
            lock (_gate)
            {
                using Lease tracker = _handle.Lease(), answers = Require.NotNull(reply, nameof(reply)).Handle.Lease();
                StatusCode code = C.ambit_tracker_apply(tracker, answers, (uint)ticket.Index);
                if (code != StatusCode.Aborted) code.Check();
                return code == StatusCode.Ok;
            }
        }

        /// <summary>Frees it.</summary>
        public void Dispose() => _handle.Dispose();

        internal QueryTicket Ask(IntPtr tick)
        {
            lock (_gate)
            {
                using Lease tracker = _handle.Lease();
                uint query;
                C.ambit_tracker_ask(tracker, tick, &query).Check();
                return new QueryTicket(query);
            }
        }

        private ReadOnlySpan<T> Get<TNumber, T>(Key key, ref T[] buffer) where TNumber : unmanaged where T : unmanaged
        {
            lock (_gate)
            {
                using Lease tracker = _handle.Lease();
                Field value = C.ambit_tracker_get(tracker, key);
                return Buffers.Copy(MemoryMarshal.Cast<TNumber, T>(value.Span<TNumber>()), ref buffer);
            }
        }
    }
}
