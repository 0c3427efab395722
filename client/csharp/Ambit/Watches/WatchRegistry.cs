using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Threading;
using Ambit.Native;

namespace Ambit
{
    internal unsafe delegate StatusCode TakeCallbacks(IntPtr owner, Field* columns, UIntPtr count);

    // The watches of one World or Subscription. It keeps each from the collector until the library releases it, and
    // raises the events that the library says are due.
    //
    // The registry is also the lock under which its owner and its watches call the library.
    internal sealed class WatchRegistry
    {
        private readonly Dictionary<IntPtr, Watch> _watches = new Dictionary<IntPtr, Watch>();
        private readonly List<(Watch Watch, WatchEvent Event)> _due = new List<(Watch, WatchEvent)>();
        private readonly ConcurrentQueue<IntPtr> _unfreed = new ConcurrentQueue<IntPtr>();
        private volatile bool _closed;
        [ThreadStatic] private static int _raising;

        internal WatchRegistry(int dimensions)
        {
            Dimensions = dimensions;
            FreeWatch = FreeWhenIdle;
        }

        // Whether this thread is in an event handler.
        internal static bool IsRaising => _raising > 0;

        internal int Dimensions { get; }
        internal Action<IntPtr> FreeWatch { get; }
        internal bool IsClosed => _closed;

        // For each watch of an edit that is sent.
        internal void Keep(Watch watch)
        {
            if (watch.Handle.IsDisposed) return;
            watch.Join(this);
            _watches[watch.Handle.DangerousGetHandle()] = watch;
        }

        internal void Forget(Watch watch)
        {
            // Once a handle has been freed, another may have its address.
            if (!watch.Handle.IsDisposed) _watches.Remove(watch.Handle.DangerousGetHandle());
        }

        // After the owner's handle has been freed.
        internal void Close()
        {
            _closed = true;
            _watches.Clear();
            FreeUnfreed();
        }

        // Raises every event that is due, whatever any handler throws. Call it without the lock, so that a handler may
        // call anything.
        internal void RaiseDue(Handle owner, TakeCallbacks take)
        {
            lock (this) Collect(owner, take);
            if (_due.Count == 0) return;
            List<Exception>? thrown = null;
            C.ambit_callbacks_begin();
            ++_raising;
            foreach ((Watch watch, WatchEvent change) in _due)
            {
                if (watch.Handle.IsDisposed || _closed) continue;
                try
                {
                    watch.Raise(change);
                }
                catch (Exception exception)
                {
                    (thrown ??= new List<Exception>()).Add(exception);
                }
            }
            --_raising;
            C.ambit_callbacks_end();
            _due.Clear();
            if (thrown != null) throw new AggregateException("A watch's event handler threw.", thrown);
        }

        private unsafe void Collect(Handle owner, TakeCallbacks take)
        {
            FreeUnfreed();
            if (_watches.Count == 0) return;
            Field* columns = stackalloc[]
            {
                Field.Named(Key.Watch), Field.Named(Key.Change), Field.Named(Key.Id), Field.Named(Key.Band),
            };
            using Lease lease = owner.Lease();
            take(lease, columns, (UIntPtr)4).Check();
            ReadOnlySpan<IntPtr> handles = columns[0].Span<IntPtr>();
            ReadOnlySpan<byte> kinds = columns[1].Span<byte>(), bands = columns[3].Span<byte>();
            ReadOnlySpan<ulong> ids = columns[2].Span<ulong>();
            for (int row = 0; row < handles.Length; ++row)
            {
                if (!_watches.TryGetValue(handles[row], out Watch watch)) continue;
                if (kinds[row] == (byte)Callback.Release) _watches.Remove(handles[row]);
                else _due.Add((watch, new WatchEvent(watch.Key, ids[row], (Change)kinds[row], bands[row])));
            }
        }

        // A watch must not be freed during a call of its owner, and the finalizer must not wait for one.
        private void FreeWhenIdle(IntPtr watch)
        {
            _unfreed.Enqueue(watch);
            if (!Monitor.TryEnter(this)) return;
            try
            {
                FreeUnfreed();
            }
            finally
            {
                Monitor.Exit(this);
            }
        }

        private void FreeUnfreed()
        {
            while (_unfreed.TryDequeue(out IntPtr watch)) C.ambit_watch_free(watch);
        }
    }
}
