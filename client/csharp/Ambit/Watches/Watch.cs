using System;
using Ambit.Native;
using Keys = Ambit.Native.Key;

namespace Ambit
{
    /// <summary>
    /// A standing region and its members, from a <see cref="Tick"/> or a <see cref="Subscription"/>. It goes on raising
    /// events whether or not the game keeps a reference to it.
    /// </summary>
    /// <remarks>
    /// Events are raised inside the call that takes a reply or an update, on the caller's thread or the context that it
    /// awaits on, after every watch is up to date. A handler may add, change, drop and dispose watches, and may send a
    /// tick, but may not take another reply. If one throws, the others still run, and then that call throws an
    /// <see cref="AggregateException"/> in place of its result.
    /// </remarks>
    public sealed unsafe class Watch : IDisposable
    {
        private ulong[] _members = Array.Empty<ulong>();
        private byte[] _bands = Array.Empty<byte>();
        private Action<Watch, WatchEvent>? _entered, _left, _bandChanged, _replaced;

        internal Watch(IntPtr pointer, WatchRegistry registry)
        {
            Registry = registry;
            Handle = new Handle(pointer, registry.FreeWatch, nameof(Watch));
            Key = Get(Keys.Key).Bits;
            C.ambit_watch_listen(pointer, 0).Check();
        }

        /// <summary>An entity has become a member.</summary>
        public event Action<Watch, WatchEvent>? Entered
        {
            add => AddHandler(ref _entered, value);
            remove => RemoveHandler(ref _entered, value);
        }
        /// <summary>A member has left. <see cref="WatchEvent.Change"/> says why.</summary>
        public event Action<Watch, WatchEvent>? Left
        {
            add => AddHandler(ref _left, value);
            remove => RemoveHandler(ref _left, value);
        }
        /// <summary>A member is in another band.</summary>
        public event Action<Watch, WatchEvent>? BandChanged
        {
            add => AddHandler(ref _bandChanged, value);
            remove => RemoveHandler(ref _bandChanged, value);
        }
        /// <summary>A member's id was removed and added again.</summary>
        public event Action<Watch, WatchEvent>? Replaced
        {
            add => AddHandler(ref _replaced, value);
            remove => RemoveHandler(ref _replaced, value);
        }
        /// <summary>The watch has ended, and every member has left.</summary>
        public event Action<Watch>? Ended;

        /// <summary>Its name in events, and to gateways.</summary>
        public ulong Key { get; }

        /// <summary>The anchor that it was last given, if any.</summary>
        public ulong? Anchor { get; internal set; }

        /// <summary>
        /// Whether it is running. It is not, nor has it ended, until the reply that starts it is taken.
        /// </summary>
        public bool IsActive => GetFlag(Keys.Active);

        /// <summary>Whether it was dropped, or lost its anchor or its key.</summary>
        public bool HasEnded => GetFlag(Keys.Ended);

        /// <summary>The error that ended it, if one did.</summary>
        public AmbitException? Error
        {
            get
            {
                lock (Registry)
                {
                    using Lease watch = Handle.Lease();
                    return C.ambit_watch_status(watch).ToError();
                }
            }
        }

        /// <summary>
        /// Ascending. Each read copies them, into a span that lasts until the next reply or update is taken.
        /// </summary>
        public ReadOnlySpan<ulong> Members => Copy(Keys.Id, ref _members);

        /// <summary>The band of each of <see cref="Members"/>, copied in the same way.</summary>
        public ReadOnlySpan<byte> Bands => Copy(Keys.Band, ref _bands);

        internal Handle Handle { get; }
        internal WatchRegistry Registry { get; private set; }

        /// <summary>Whether an entity is a member.</summary>
        public bool Contains(ulong id) => GetBand(id).HasValue;

        /// <summary>A member's band, or null for any other id.</summary>
        public int? GetBand(ulong id)
        {
            lock (Registry)
            {
                using Lease watch = Handle.Lease();
                int band;
                C.ambit_watch_band(watch, id, &band).Check();
                return band < 0 ? (int?)null : band;
            }
        }

        /// <summary>
        /// Stops its events at once, and drops it with the next tick or the subscription's next call. To hear its
        /// members leave, use <see cref="WatchEditor.DropWatch"/>.
        /// </summary>
        public void Dispose()
        {
            lock (Registry)
            {
                Registry.Forget(this);
                Handle.Dispose();
            }
        }

        // What it gives lasts only while the registry's lock is held.
        internal Field Get(Key key)
        {
            using Lease watch = Handle.Lease();
            return C.ambit_watch_get(watch, key);
        }

        // A watch may outlive its world, and carry its members to another.
        internal void CheckMayJoin(WatchRegistry registry)
        {
            if (registry != Registry && !Registry.IsClosed) throw Require.Invalid("watch: is another World's or Subscription's");
        }

        internal void Join(WatchRegistry registry)
        {
            Registry = registry;
            Handle.Free = registry.FreeWatch;
        }

        internal void Raise(WatchEvent change)
        {
            switch (change.Change)
            {
                case (Change)Callback.End: Ended?.Invoke(this); break;
                case Change.Entered: _entered?.Invoke(this, change); break;
                case Change.Replaced: _replaced?.Invoke(this, change); break;
                case Change.Band: _bandChanged?.Invoke(this, change); break;
                default: _left?.Invoke(this, change); break;
            }
        }

        // The library lists changes of members only for a watch that has had a handler, since they cost time.
        private void AddHandler(ref Action<Watch, WatchEvent>? handlers, Action<Watch, WatchEvent>? handler)
        {
            lock (Registry)
            {
                handlers += handler;
                if (Handle.IsDisposed) return;
                using Lease watch = Handle.Lease();
                C.ambit_watch_listen(watch, 1).Check();
            }
        }

        private void RemoveHandler(ref Action<Watch, WatchEvent>? handlers, Action<Watch, WatchEvent>? handler)
        {
            lock (Registry) handlers -= handler;
        }

        private bool GetFlag(Key key)
        {
            lock (Registry) return Get(key).Flag;
        }

        private ReadOnlySpan<T> Copy<T>(Key key, ref T[] buffer) where T : unmanaged
        {
            lock (Registry)
            {
                using Lease watch = Handle.Lease();
                return Buffers.Copy(Get(key).Span<T>(), ref buffer);
            }
        }
    }
}
