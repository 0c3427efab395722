using System;
using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;
using System.Threading;
using System.Threading.Tasks;
using Ambit.Native;

namespace Ambit
{
    /// <summary>
    /// A stream of updates from a world that others write, as a gateway needs. Each change to its watches is sent at
    /// once, and is answered by an update. If the game stops taking updates, the server merges those that follow.
    /// </summary>
    /// <remarks>
    /// Receiving throws <see cref="AmbitException"/> when the server refused a change or the stream broke. The
    /// subscription carries on unless <see cref="Error"/> is set. Threads are as for a <see cref="World"/>.
    /// </remarks>
    public sealed class Subscription : WatchEditor, IDisposable
    {
        private readonly Receiver _receiver;
        private readonly Func<Update?> _poll;

        internal unsafe Subscription(IntPtr subscription) : this(new Receiver(
            new Handle(subscription, C.ambit_subscription_free, nameof(Subscription)),
            (int)C.ambit_subscription_get(subscription, Key.Dimensions).Bits, C.ambit_subscription_set_signal,
            C.ambit_subscription_take_callbacks, C.ambit_subscription_watches_holding))
        {
        }

        private Subscription(Receiver receiver) : base(receiver.Registry, receiver.Registry)
        {
            _receiver = receiver;
            _poll = PollUnlessOver;
        }

        /// <summary>The coordinates in each point.</summary>
        public int Dimensions => Registry.Dimensions;

        /// <summary>How many changes of watches have yet to show in an update that was received.</summary>
        public int InFlight
        {
            get
            {
                lock (Registry)
                {
                    using Lease subscription = _receiver.Handle.Lease();
                    return (int)C.ambit_subscription_get(subscription, Key.InFlight).Bits;
                }
            }
        }

        /// <summary>Whether its updates come through shared memory now, as they may from the first on.</summary>
        public bool SharesMemory
        {
            get
            {
                lock (Registry)
                {
                    using Lease subscription = _receiver.Handle.Lease();
                    return C.ambit_subscription_get(subscription, Key.SharedMemory).Bits != 0;
                }
            }
        }

        /// <summary>Why the subscription is over, or null while it is not.</summary>
        public AmbitException? Error
        {
            get
            {
                lock (Registry)
                {
                    using Lease subscription = _receiver.Handle.Lease();
                    return C.ambit_subscription_status(subscription).ToError();
                }
            }
        }

        /// <summary>
        /// Follows the watch that a writer has under this key, or will have. When that watch ends so does this, but it
        /// starts again with the next to use the key.
        /// </summary>
        public Watch Follow(ulong key) => Follow(stackalloc[] { key })[0];

        /// <summary>The same for many.</summary>
        public Watch[] Follow(ReadOnlySpan<ulong> keys) => Add(keys, hasKeys: true, null, follows: true);

        /// <summary>Takes the next update, if one has come. Never blocks.</summary>
        public bool TryReceive([NotNullWhen(true)] out Update? update)
        {
            using Receiver.Turn turn = _receiver.TakeTurn();
            update = Poll();
            return update != null;
        }

        /// <summary>Waits for the next update. <see cref="Timeout.InfiniteTimeSpan"/> is no limit.</summary>
        /// <exception cref="AmbitException">
        /// With <see cref="StatusCode.DeadlineExceeded"/>, which loses nothing.
        /// </exception>
        public Update Receive(TimeSpan timeout)
        {
            using Receiver.Turn turn = _receiver.TakeTurn();
            var clock = Stopwatch.StartNew();
            while (true)
            {
                // The library's own wait would hold the lock, and keep other threads from disposing this.
                Task next = _receiver.Next();
                if (PollUnlessOver() is Update update) return update;
                double left = timeout == Timeout.InfiniteTimeSpan ? int.MaxValue
                    : (timeout - clock.Elapsed).TotalMilliseconds;
                if (left <= 0) throw new AmbitException(StatusCode.DeadlineExceeded, "no update came in time");
                next.Wait((int)Math.Min(Math.Ceiling(left), int.MaxValue));
            }
        }

        /// <summary>The same, without blocking. Cancelling loses nothing.</summary>
        public async Task<Update> ReceiveAsync(CancellationToken cancellationToken = default)
        {
            using Receiver.Turn turn = _receiver.TakeTurn();
            return await _receiver.WaitAsync(_poll, cancellationToken).ConfigureAwait(false);
        }

        /// <summary>
        /// With <see cref="SubscriptionOptions.Positions"/>: where a member of any of its watches is, as of the last
        /// update received. False for any other id.
        /// </summary>
        public bool TryGetPosition(ulong id, out Point position)
        {
            Span<double> coordinates = stackalloc double[Dimensions];
            GetPositions(stackalloc[] { id }, coordinates);
            position = double.IsNaN(coordinates[0]) ? default : new Point(coordinates);
            return position.Dimensions != 0;
        }

        /// <summary>The same for many: a point for each id, which is NaN unless it is a member.</summary>
        public unsafe void GetPositions(ReadOnlySpan<ulong> ids, Span<double> positions)
        {
            if (positions.Length != (long)ids.Length * Dimensions)
            {
                throw Require.Invalid(
                    $"positions: has {positions.Length} numbers, but needs {Dimensions} for each of {ids.Length} ids");
            }
            lock (Registry)
            {
                using Lease subscription = _receiver.Handle.Lease();
                fixed (ulong* from = ids)
                fixed (double* to = positions)
                {
                    C.ambit_subscription_positions(subscription, from, (UIntPtr)ids.Length, to).Check();
                }
            }
        }

        /// <summary>
        /// With <see cref="SubscriptionOptions.Fields"/>: those of a member of any of its watches, as of the last
        /// update received. Any other id has no row.
        /// </summary>
        public MemberFields GetFields(ulong id) => GetFields(stackalloc[] { id });

        /// <summary>The same for many, such as <see cref="Due.Ids"/>.</summary>
        public unsafe MemberFields GetFields(ReadOnlySpan<ulong> ids)
        {
            lock (Registry)
            {
                using Lease subscription = _receiver.Handle.Lease();
                IntPtr rows;
                fixed (ulong* from = ids)
                {
                    C.ambit_subscription_fields(subscription, from, (UIntPtr)ids.Length, &rows).Check();
                }
                return new MemberFields(rows, Dimensions, _receiver.Stores);
            }
        }

        /// <summary>
        /// Who sees an entity? The keys of the watches that have it as a member, ascending. They last until this is
        /// next called.
        /// </summary>
        public ReadOnlySpan<ulong> WatchesHolding(ulong id) => _receiver.WatchesHolding(id);

        /// <summary>Ends its watches, without events.</summary>
        public void Dispose() => _receiver.Dispose();

        private protected override unsafe void Edit(WatchKind kind, Call call, Field* added)
        {
            using Lease subscription = _receiver.Handle.Lease();
            fixed (Field* fields = call)
            {
                C.ambit_subscription_watch(subscription, kind, fields, call.Count, added).Check();
            }
        }

        private protected override void Edited(ReadOnlySpan<Watch> watches)
        {
            foreach (Watch watch in watches) Registry.Keep(watch);
        }

        // Polling gives the error that ended it only once, and a wait after that would never end.
        private Update? PollUnlessOver() => Poll() ?? (Error is AmbitException error ? throw error : (Update?)null);

        private unsafe Update? Poll()
        {
            Update? update = null;
            AmbitException? error;
            lock (Registry)
            {
                using Lease subscription = _receiver.Handle.Lease();
                IntPtr taken;
                error = C.ambit_subscription_poll(subscription, &taken).ToError();
                if (taken != IntPtr.Zero) update = new Update(taken, Dimensions, _receiver.Stores);
            }
            return _receiver.Deliver(update, error);
        }
    }
}
