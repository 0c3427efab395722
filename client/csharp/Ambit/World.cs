using System;
using System.Diagnostics.CodeAnalysis;
using System.Threading;
using System.Threading.Tasks;
using Ambit.Native;

namespace Ambit
{
    /// <summary>
    /// A stream of ticks to one world, which apply in the order given and never in part. If the server restarts, it
    /// sends its state again; meanwhile ticks fail with <see cref="StatusCode.Unavailable"/>, and their writes are
    /// kept.
    /// </summary>
    /// <remarks>
    /// Calls from several threads take turns. Only one at a time may take a reply: a second throws
    /// <see cref="InvalidOperationException"/>.
    /// </remarks>
    public sealed class World : IDisposable
    {
        private readonly Receiver _receiver;
        private readonly Func<Reply?> _poll;
        // How many calls of Send have succeeded, and how many of their results have been taken.
        private long _sent, _taken;
        // How many of the oldest results in the library are of cancelled calls, and so nobody's.
        private int _cancelled;

        internal unsafe World(IntPtr world)
        {
            var handle = new Handle(world, C.ambit_world_free, nameof(World));
            Name = C.ambit_world_get(world, Key.Name).Text();
            Dimensions = (int)C.ambit_world_get(world, Key.Dimensions).Bits;
            _receiver = new Receiver(
                handle, Dimensions, C.ambit_world_set_signal, C.ambit_world_take_callbacks,
                C.ambit_world_watches_holding);
            _poll = () => Take(wait: false);
        }

        /// <summary>Its name on the server.</summary>
        public string Name { get; }

        /// <summary>The coordinates in each point.</summary>
        public int Dimensions { get; }

        /// <summary>Differs each time that the world is created, as after a restart.</summary>
        public ulong Epoch
        {
            get
            {
                lock (Registry)
                {
                    using Lease world = _receiver.Handle.Lease();
                    return C.ambit_world_get(world, Key.Epoch).Bits;
                }
            }
        }

        /// <summary>How many results of <see cref="Send"/> are yet to be received.</summary>
        public int InFlight
        {
            get
            {
                lock (Registry) return (int)(_sent - _taken) - _cancelled;
            }
        }

        /// <summary>Whether its ticks go through shared memory now, as they may from the first reply on.</summary>
        public bool SharesMemory
        {
            get
            {
                lock (Registry)
                {
                    using Lease world = _receiver.Handle.Lease();
                    return C.ambit_world_get(world, Key.SharedMemory).Bits != 0;
                }
            }
        }

        private WatchRegistry Registry => _receiver.Registry;

        /// <summary>Makes an empty tick for this world. Reuse it, with <see cref="Tick.Clear"/>.</summary>
        public Tick NewTick()
        {
            _receiver.Handle.CheckNotDisposed();
            return new Tick(Registry);
        }

        /// <summary>Sends a tick and waits for its reply. Results of <see cref="Send"/> stay queued.</summary>
        /// <param name="tick">It is left as it is.</param>
        /// <param name="timeout">How long the reply may take; <see cref="ClientOptions.Timeout"/> if null.</param>
        /// <exception cref="AmbitException">The tick was refused, or no reply came.</exception>
        public Reply Run(Tick tick, TimeSpan? timeout = null)
        {
            using Receiver.Turn turn = _receiver.TakeTurn();
            DiscardCancelled();
            Reply? reply = Submit(tick, timeout, wait: true, out AmbitException? error);
            return _receiver.Deliver(reply, error)!;
        }

        /// <summary>
        /// The same, without blocking. The tick is sent before this returns, and may then be changed. No result of
        /// <see cref="Send"/> may be outstanding.
        /// </summary>
        /// <remarks>
        /// Cancelling stops the wait, not the tick. Its answers are lost, but its events come with a later reply.
        /// </remarks>
        public async Task<Reply> RunAsync(
            Tick tick, TimeSpan? timeout = null, CancellationToken cancellationToken = default)
        {
            cancellationToken.ThrowIfCancellationRequested();
            using Receiver.Turn turn = _receiver.TakeTurn();
            DiscardCancelled();
            long request;
            lock (Registry)
            {
                if (InFlight > 0) throw new InvalidOperationException("Receive the results of Send first.");
                Send(tick, timeout);
                request = _sent;
            }
            try
            {
                return await _receiver.WaitAsync(_poll, cancellationToken).ConfigureAwait(false);
            }
            finally
            {
                lock (Registry)
                {
                    if (_taken < request) ++_cancelled;
                }
            }
        }

        /// <summary>The same, with the client's timeout.</summary>
        public Task<Reply> RunAsync(Tick tick, CancellationToken cancellationToken) =>
            RunAsync(tick, null, cancellationToken);

        /// <summary>
        /// Sends a tick without waiting; it may be changed at once. Each call that returns gives one result, in order,
        /// from <see cref="TryReceive"/>, <see cref="Receive"/> or <see cref="ReceiveAsync"/>.
        /// </summary>
        /// <exception cref="AmbitException"><see cref="ClientOptions.MaxInFlight"/> ticks are outstanding.</exception>
        public void Send(Tick tick, TimeSpan? timeout = null) => Submit(tick, timeout, wait: false, out _);

        /// <summary>Takes the oldest result, if it has come. Never blocks.</summary>
        /// <exception cref="AmbitException">That tick failed. The next call goes on to the next.</exception>
        public bool TryReceive([NotNullWhen(true)] out Reply? reply)
        {
            using Receiver.Turn turn = _receiver.TakeTurn();
            reply = Take(wait: false);
            return reply != null;
        }

        /// <summary>Waits for the oldest result.</summary>
        /// <exception cref="AmbitException">That tick failed, or none is in flight.</exception>
        public Reply Receive()
        {
            using Receiver.Turn turn = _receiver.TakeTurn();
            CheckInFlight();
            return Take(wait: true)!;
        }

        /// <summary>The same, without blocking. Cancelling loses nothing.</summary>
        public async Task<Reply> ReceiveAsync(CancellationToken cancellationToken = default)
        {
            using Receiver.Turn turn = _receiver.TakeTurn();
            CheckInFlight();
            return await _receiver.WaitAsync(_poll, cancellationToken).ConfigureAwait(false);
        }

        /// <summary>
        /// Who sees an entity? The keys of the watches that have it as a member, ascending. They last until this is
        /// next called.
        /// </summary>
        public ReadOnlySpan<ulong> WatchesHolding(ulong id) => _receiver.WatchesHolding(id);

        /// <summary>Ends its watches, without events, and abandons the ticks in flight.</summary>
        public void Dispose() => _receiver.Dispose();

        private void CheckInFlight()
        {
            if (InFlight == 0) throw new AmbitException(StatusCode.FailedPrecondition, "no tick is in flight");
        }

        private unsafe Reply? Submit(Tick tick, TimeSpan? timeout, bool wait, out AmbitException? error)
        {
            Require.NotNull(tick, nameof(tick)).CheckIsOf(Registry);
            Field option = Field.Of(Key.TimeoutMs, timeout.GetValueOrDefault());
            var count = (UIntPtr)(timeout.HasValue ? 1 : 0);
            lock (Registry)
            {
                lock (tick.Gate)
                {
                    using Lease world = _receiver.Handle.Lease(), writes = tick.Handle.Lease();
                    IntPtr reply = default;
                    error = null;
                    if (wait)
                    {
                        error = C.ambit_world_run(world, writes, &option, count, &reply).ToError();
                    }
                    else
                    {
                        C.ambit_world_send(world, writes, &option, count).Check();
                        ++_sent;
                    }
                    // Even a tick that fails may start its watches later.
                    tick.KeepWatches();
                    return ReplyOrNull(reply);
                }
            }
        }

        // The oldest result that is anybody's, with its events raised.
        private Reply? Take(bool wait)
        {
            IntPtr reply = default;
            AmbitException? error = null;
            lock (Registry)
            {
                if (DiscardCancelled(wait)) TakeOldest(wait, out reply, out error);
            }
            return _receiver.Deliver(ReplyOrNull(reply), error);
        }

        // Returns whether none is left. Their events come with the next reply.
        private bool DiscardCancelled(bool wait = false)
        {
            lock (Registry)
            {
                for (; _cancelled > 0 && TakeOldest(wait, out IntPtr reply, out _); --_cancelled)
                {
                    if (reply == IntPtr.Zero) continue;
                    using Lease world = _receiver.Handle.Lease();
                    using Reply unread = ReplyOrNull(reply)!;
                    C.ambit_world_put_back(world, reply).Check();
                }
                return _cancelled == 0;
            }
        }

        // Returns whether there was a result, which is a reply or an error.
        private unsafe bool TakeOldest(bool wait, out IntPtr reply, out AmbitException? error)
        {
            using Lease world = _receiver.Handle.Lease();
            IntPtr taken;
            error = (wait ? C.ambit_world_wait(world, &taken) : C.ambit_world_poll(world, &taken)).ToError();
            reply = taken;
            if (error == null && taken == IntPtr.Zero) return false;
            ++_taken;
            return true;
        }

        private Reply? ReplyOrNull(IntPtr reply) =>
            reply == IntPtr.Zero ? null : new Reply(reply, Dimensions, _receiver.Stores);
    }
}
