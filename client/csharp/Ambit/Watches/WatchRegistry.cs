using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Threading;
using Ambit.Native;

namespace Ambit
{
    // The watches of one World or Subscription. The library keeps their members and reports rows by key; this finds
    // the Watch that each row is for, and keeps it from the collector for as long as it may have more.
    //
    // The registry is also the lock under which its owner and its watches call the library.
    internal sealed class WatchRegistry
    {
        private readonly Dictionary<ulong, Watch> _holders = new Dictionary<ulong, Watch>();
        // Edited by a request whose outcome has yet to be seen.
        private readonly List<Watch> _expected = new List<Watch>();
        // The keys whose rows in this report are not for their new holder, and the watches that had them before.
        private readonly Dictionary<ulong, Watch?> _handedOver = new Dictionary<ulong, Watch?>();
        private readonly ConcurrentQueue<IntPtr> _unfreed = new ConcurrentQueue<IntPtr>();
        private long _requests;
        private volatile bool _closed;

        internal WatchRegistry(int dimensions)
        {
            Dimensions = dimensions;
            FreeWatch = FreeWhenIdle;
        }

        internal int Dimensions { get; }
        internal Notices Notices { get; } = new Notices();
        internal Action<IntPtr> FreeWatch { get; }
        internal bool IsClosed => _closed;
        internal long Requests => _requests;

        internal long NextRequest() => ++_requests;

        internal void Expect(Watch watch, long request)
        {
            if (watch.Handle.IsDisposed) return;
            if (watch.Request == 0 || watch.Registry != this) _expected.Add(watch);
            watch.Join(this);
            watch.Request = request;
        }

        internal bool IsRunning(ulong key) => Holder(key) is Watch watch && watch.IsActive;

        internal void Forget(Watch watch)
        {
            if (Holder(watch.Key) == watch) _holders.Remove(watch.Key);
        }

        // After the owner's handle has been freed.
        internal void Close()
        {
            _closed = true;
            _holders.Clear();
            _expected.Clear();
            FreeUnfreed();
        }

        // Queues the notices of a report that has just been taken, and which answers every request up to `settled`.
        internal void Read(WatchEvents events, long settled)
        {
            FreeUnfreed();
            _handedOver.Clear();
            foreach (Watch watch in _expected)
            {
                if (!watch.Handle.IsDisposed && Holder(watch.Key) != watch && HasStarted(watch)) Hold(watch);
            }
            for (int listing = 0, row = 0; listing < events.Keys.Length; row += events.Counts[listing++])
            {
                ulong key = events.Keys[listing];
                if (!(Holder(key) is Watch watch) || _handedOver.ContainsKey(key)) continue;
                watch.EndAnnounced = false;
                if (!watch.HasHandlers) continue;
                for (int i = row; i < row + events.Counts[listing]; ++i)
                {
                    Notices.Add(watch, new WatchEvent(key, events.Ids[i], events.Changes[i], events.Bands[i]));
                }
            }
            AnnounceHandovers(events);
            foreach (ulong key in events.Ended)
            {
                if (Holder(key) is Watch watch && watch.HasEnded) End(watch);
            }
            Settle(settled);
        }

        // A subscription's watch that the server refused is in no report.
        internal void EndRefused()
        {
            foreach (Watch watch in _expected)
            {
                if (!watch.Handle.IsDisposed && !watch.Announced && watch.HasEnded && watch.Error != null) End(watch);
            }
        }

        // A followed key is still followed after its watch has ended.
        private static bool HasStarted(Watch watch) =>
            watch.IsActive || (watch.Follows && !watch.EndAnnounced && watch.HasEnded && watch.Error == null);

        private Watch? Holder(ulong key) => _holders.TryGetValue(key, out Watch watch) ? watch : null;

        private void Hold(Watch watch)
        {
            Watch? previous = Holder(watch.Key);
            _holders[watch.Key] = watch;
            watch.EndAnnounced = false;
            if (watch.Announced && previous == null) return;
            watch.Announced = true;
            _handedOver.TryAdd(watch.Key, previous);
        }

        // To the server, a key that passes from one watch to another is one watch that was changed. Here the old one
        // loses all its members, and the new one gains all of its own.
        private void AnnounceHandovers(WatchEvents events)
        {
            Dictionary<ulong, SortedSet<ulong>>? before = null;
            foreach ((ulong key, Watch? previous) in _handedOver)
            {
                if (previous == null || !previous.HasHandlers) continue;
                before ??= new Dictionary<ulong, SortedSet<ulong>>();
                before[key] = new SortedSet<ulong>(_holders[key].Members.ToArray());
            }
            if (before != null) Undo(events, before);

            foreach ((ulong key, Watch? previous) in _handedOver)
            {
                if (previous != null)
                {
                    if (before != null && before.TryGetValue(key, out SortedSet<ulong> had))
                    {
                        foreach (ulong id in had) Notices.Add(previous, new WatchEvent(key, id, Change.LeftEnded, 0));
                    }
                    previous.Follows = false;
                    End(previous);
                }
                Watch watch = _holders[key];
                if (!watch.HasHandlers) continue;
                ReadOnlySpan<ulong> ids = watch.Get(Key.Id).Span<ulong>();
                ReadOnlySpan<byte> bands = watch.Get(Key.Band).Span<byte>();
                for (int i = 0; i < ids.Length; ++i)
                {
                    Notices.Add(watch, new WatchEvent(key, ids[i], Change.Entered, bands[i]));
                }
            }
        }

        // Takes the members of some keys back to what they were before the events.
        private static void Undo(WatchEvents events, Dictionary<ulong, SortedSet<ulong>> members)
        {
            var seen = new HashSet<(ulong Key, ulong Id)>();
            foreach (WatchEvent change in events)
            {
                if (!members.TryGetValue(change.Key, out SortedSet<ulong> ids) || !seen.Add((change.Key, change.Id)))
                {
                    continue;
                }
                if (change.Change == Change.Entered) ids.Remove(change.Id);
                else ids.Add(change.Id);
            }
        }

        private void End(Watch watch)
        {
            if (!watch.EndAnnounced) Notices.AddEnd(watch);
            watch.EndAnnounced = true;
            if (watch.Follows) return;
            watch.Announced = false;
            Forget(watch);
        }

        private void Settle(long settled)
        {
            int kept = 0;
            for (int i = 0; i < _expected.Count; ++i)
            {
                Watch watch = _expected[i];
                if (watch.Handle.IsDisposed) continue;
                // One whose request was lost or refused may yet be started by a later one.
                if (watch.Request > settled || !(watch.IsActive || watch.HasEnded))
                {
                    _expected[kept++] = watch;
                    continue;
                }
                watch.Request = 0;
                if (watch.HasEnded) End(watch);
            }
            _expected.RemoveRange(kept, _expected.Count - kept);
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
