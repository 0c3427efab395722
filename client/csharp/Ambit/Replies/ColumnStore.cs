using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Ambit
{
    // A column that has been copied out of the library.
    internal readonly struct StoredColumn
    {
        private readonly ulong[]? _words;
        private readonly int _firstWord;

        internal StoredColumn(ulong[] words, int firstWord, int count)
        {
            _words = words;
            _firstWord = firstWord;
            Count = count;
        }

        internal int Count { get; }

        internal Span<T> Span<T>() where T : unmanaged =>
            MemoryMarshal.Cast<ulong, T>(_words.AsSpan(_firstWord)).Slice(0, Count);
    }

    // The columns of one report that the game has read. A span over the library's own memory would dangle once the
    // report was disposed or collected, so each column is copied here on first use. Stores are reused, and soon stop
    // growing.
    internal sealed class ColumnStore
    {
        private ulong[] _words = Array.Empty<ulong>();
        private int _used;

        internal Dictionary<long, StoredColumn> Columns { get; } = new Dictionary<long, StoredColumn>();
        internal Dictionary<long, string[]> Texts { get; } = new Dictionary<long, string[]>();

        internal unsafe StoredColumn Allocate<T>(int count) where T : unmanaged
        {
            int words = checked((int)(((long)count * sizeof(T) + sizeof(ulong) - 1) / sizeof(ulong)));
            if (words > _words.Length - _used)
            {
                // The columns so far keep the old array alive.
                _words = new ulong[Math.Max(words, Math.Min(2L * _words.Length + words + words / 4, 1 << 27))];
                _used = 0;
            }
            _used += words;
            return new StoredColumn(_words, _used - words, count);
        }

        internal void Clear()
        {
            Columns.Clear();
            Texts.Clear();
            _used = 0;
        }
    }

    // Threads: safe.
    internal sealed class StorePool
    {
        private const int MaxIdle = 8;

        private readonly Stack<ColumnStore> _idle = new Stack<ColumnStore>();

        internal ColumnStore Rent()
        {
            lock (_idle) return _idle.Count > 0 ? _idle.Pop() : new ColumnStore();
        }

        internal void Return(ColumnStore store)
        {
            store.Clear();
            lock (_idle)
            {
                if (_idle.Count < MaxIdle) _idle.Push(store);
            }
        }
    }
}
