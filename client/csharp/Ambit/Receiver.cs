using System;
using System.Threading;
using System.Threading.Tasks;
using Ambit.Native;

namespace Ambit
{
    internal unsafe delegate StatusCode FindWatches(IntPtr owner, ulong id, Field* keys);

    // What a World and a Subscription share: a handle that gives reports, which one call at a time may take.
    internal sealed class Receiver : IDisposable
    {
        private readonly Func<IntPtr, IntPtr, StatusCode> _setSignal;
        private readonly TakeCallbacks _takeCallbacks;
        private readonly FindWatches _findWatches;
        private ulong[] _holding = Array.Empty<ulong>();
        private Signal? _signal;
        private int _taking;

        internal Receiver(
            Handle handle, int dimensions, Func<IntPtr, IntPtr, StatusCode> setSignal, TakeCallbacks takeCallbacks,
            FindWatches findWatches)
        {
            Handle = handle;
            Registry = new WatchRegistry(dimensions);
            _setSignal = setSignal;
            _takeCallbacks = takeCallbacks;
            _findWatches = findWatches;
        }

        internal Handle Handle { get; }
        internal WatchRegistry Registry { get; }
        internal StorePool Stores { get; } = new StorePool();

        // Held from before a report is taken until its events have been raised.
        internal Turn TakeTurn()
        {
            Handle.CheckNotDisposed();
            return Interlocked.Exchange(ref _taking, 1) == 0
                ? new Turn(this)
                : throw new InvalidOperationException(
                    "Another call is taking a result: it is still waiting, or this is one of its event handlers.");
        }

        // Raises the events that are due, and then gives the report or throws the error. The game gets neither if a
        // handler throws.
        internal T Deliver<T>(T report, AmbitException? error) where T : Report?
        {
            try
            {
                Registry.RaiseDue(Handle, _takeCallbacks);
            }
            catch
            {
                report?.Dispose();
                throw;
            }
            return error == null ? report : throw error;
        }

        // Polls until there is a report. It stays on the caller's context, because polling raises events.
        internal async Task<T> WaitAsync<T>(Func<T?> poll, CancellationToken token) where T : Report
        {
            Signal signal = Signal();
            using CancellationTokenRegistration wake = signal.WakeOn(token);
            while (true)
            {
                Task next = Next();
                token.ThrowIfCancellationRequested();
                if (poll() is T report) return report;
                await next.ConfigureAwait(true);
            }
        }

        // Completes when there may be something new to poll. Get it before polling.
        internal Task Next()
        {
            lock (Registry) return Signal().Next();
        }

        internal unsafe ReadOnlySpan<ulong> WatchesHolding(ulong id)
        {
            lock (Registry)
            {
                using Lease owner = Handle.Lease();
                Field keys;
                _findWatches(owner, id, &keys).Check();
                return Buffers.Copy(keys.Span<ulong>(), ref _holding);
            }
        }

        public void Dispose()
        {
            lock (Registry)
            {
                Handle.Dispose();
                Registry.Close();
                _signal?.Dispose();
            }
        }

        private Signal Signal()
        {
            lock (Registry)
            {
                using Lease owner = Handle.Lease();
                if (_signal != null) return _signal;
                var signal = new Signal();
                using (Lease pointer = signal.Handle.Lease()) _setSignal(owner, pointer).Check();
                return _signal = signal;
            }
        }

        internal readonly struct Turn : IDisposable
        {
            private readonly Receiver _receiver;

            internal Turn(Receiver receiver) => _receiver = receiver;

            public void Dispose() => Volatile.Write(ref _receiver._taking, 0);
        }
    }
}
