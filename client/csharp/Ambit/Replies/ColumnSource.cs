using System;
using Ambit.Native;

namespace Ambit
{
    /// <summary>What holds columns that came from the server. Any number of threads may read one.</summary>
    /// <remarks>
    /// Its spans last until it is disposed, which hands their memory to a later one. One that is kept longer reads
    /// wrong numbers, but never freed memory. Every member throws <see cref="ObjectDisposedException"/> by then.
    /// </remarks>
    public abstract class ColumnSource : IDisposable
    {
        // Stands for a query's number, in the source's own columns.
        private protected const int Own = -1;

        private readonly object _gate = new object();
        private readonly StorePool _pool;
        private ColumnStore? _store;

        private protected ColumnSource(Handle handle, int dimensions, StorePool pool)
        {
            Handle = handle;
            Dimensions = dimensions;
            _pool = pool;
        }

        internal Handle Handle { get; }
        internal int Dimensions { get; }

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
                using Lease handle = Handle.Lease();
                ReadOnlySpan<T> values = Get(handle, query, key).Span<T>();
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
                using Lease handle = Handle.Lease();
                return store.Texts[Slot(query, key)] = Get(handle, query, key).Texts();
            }
        }

        internal Field Get(Key key) => Get(Own, key);

        internal Field Get(int query, Key key)
        {
            using Lease handle = Handle.Lease();
            return Get(handle, query, key);
        }

        private protected ReadOnlySpan<T> Read<T>(Key key) where T : unmanaged => Column<T>(Own, key).Span<T>();

        // The one answer of a source that has rows of entities, and no questions.
        private protected Answer EntityRows()
        {
            StoredColumn ids = Column<ulong>(0, Key.Id);
            return new Answer(this, 0, Answer.NoQuestion, 0, ids.Count, ids);
        }

        private protected abstract Field Get(IntPtr handle, int query, Key key);

        private static long Slot(int query, Key key) => ((long)query << 10) + (int)key;

        private ColumnStore Store()
        {
            Handle.CheckNotDisposed();
            return _store ??= _pool.Rent();
        }
    }

    /// <summary>From <see cref="Subscription.GetFields(ulong)"/>: a copy, which later updates do not change.</summary>
    public sealed class MemberFields : ColumnSource
    {
        private static readonly Action<IntPtr> Free = C.ambit_rows_free;

        internal MemberFields(IntPtr rows, int dimensions, StorePool pool)
            : base(new Handle(rows, Free, nameof(MemberFields)), dimensions, pool)
        {
        }

        /// <summary>A row for each of the ids that is a member, in the order given.</summary>
        public Answer Rows => EntityRows();

        private protected override Field Get(IntPtr handle, int query, Key key) => C.ambit_rows_column(handle, key);
    }
}
