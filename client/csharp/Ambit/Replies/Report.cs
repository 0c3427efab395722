using System;
using Ambit.Native;

namespace Ambit
{
    /// <summary>
    /// What a <see cref="Reply"/> and an <see cref="Update"/> share. Any number of threads may read one.
    /// </summary>
    /// <remarks>
    /// Its spans last until it is disposed, which hands their memory to a later report. One that is kept longer reads
    /// wrong numbers, but never freed memory. Every member throws <see cref="ObjectDisposedException"/> by then.
    /// </remarks>
    public abstract class Report : IDisposable
    {
        // Stands for a query's number, in the report's own columns.
        private protected const int Own = -1;

        private readonly object _gate = new object();
        private readonly StorePool _pool;
        private ColumnStore? _store;

        private protected Report(Handle handle, StorePool pool)
        {
            Handle = handle;
            _pool = pool;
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

        internal Handle Handle { get; }

        /// <summary>Frees it, and ends the life of its spans.</summary>
        public void Dispose()
        {
            lock (_gate)
            {
                Handle.Dispose();
                if (_store != null) _pool.Return(_store);
                _store = null;
            }
            GC.SuppressFinalize(this);
        }

        internal StoredColumn Column<T>(int query, Key key) where T : unmanaged
        {
            lock (_gate)
            {
                ColumnStore store = Store();
                if (store.Columns.TryGetValue(Slot(query, key), out StoredColumn column)) return column;
                using Lease report = Handle.Lease();
                ReadOnlySpan<T> values = Get(report, query, key).Span<T>();
                column = store.Allocate<T>(values.Length);
                values.CopyTo(column.Span<T>());
                store.Columns.Add(Slot(query, key), column);
                return column;
            }
        }

        internal string[] Texts(int query, Key key)
        {
            lock (_gate)
            {
                ColumnStore store = Store();
                if (store.Texts.TryGetValue(Slot(query, key), out string[] texts)) return texts;
                using Lease report = Handle.Lease();
                return store.Texts[Slot(query, key)] = Get(report, query, key).Texts();
            }
        }

        internal Field Get(Key key) => Get(Own, key);

        internal Field Get(int query, Key key)
        {
            using Lease report = Handle.Lease();
            return Get(report, query, key);
        }

        private protected ReadOnlySpan<T> Read<T>(Key key) where T : unmanaged => Column<T>(Own, key).Span<T>();

        private protected abstract Field Get(IntPtr report, int query, Key key);

        private static long Slot(int query, Key key) => ((long)query << 10) + (int)key;

        private ColumnStore Store()
        {
            Handle.CheckNotDisposed();
            return _store ??= _pool.Rent();
        }
    }

    /// <summary>What changed in a subscription's watches.</summary>
    public sealed class Update : Report
    {
        private static readonly Action<IntPtr> Free = C.ambit_update_free;

        internal Update(IntPtr update, StorePool pool) : base(new Handle(update, Free, nameof(Update)), pool)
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

        private protected override Field Get(IntPtr report, int query, Key key) => C.ambit_update_get(report, key);
    }
}
