using System;

namespace Ambit
{
    /// <summary>One change of one watch's members.</summary>
    public readonly struct WatchEvent
    {
        internal WatchEvent(ulong key, ulong id, Change change, byte band)
        {
            Key = key;
            Id = id;
            Change = change;
            Band = band;
        }

        /// <summary>The watch's key.</summary>
        public ulong Key { get; }
        /// <summary>The entity.</summary>
        public ulong Id { get; }
        /// <summary>What became of it.</summary>
        public Change Change { get; }
        /// <summary>Its band now; 0 for a leave.</summary>
        public byte Band { get; }
        /// <summary>Whether it is a member no longer.</summary>
        public bool IsLeave => Change >= Change.LeftEnded;
    }

    /// <summary>
    /// Every change of members since the reply or update taken before: as columns, or row by row with <c>foreach</c>.
    /// Applying the rows in order keeps a copy of each watch's members exact.
    /// </summary>
    public ref struct WatchEvents
    {
        /// <summary>The watches that have rows. A key is listed again if the rows cover more than one reply.</summary>
        public ReadOnlySpan<ulong> Keys { get; internal set; }
        /// <summary>How many rows each of <see cref="Keys"/> has.</summary>
        public ReadOnlySpan<int> Counts { get; internal set; }
        /// <summary>Each row's entity, ascending within each listing.</summary>
        public ReadOnlySpan<ulong> Ids { get; internal set; }
        /// <summary>Each row's change.</summary>
        public ReadOnlySpan<Change> Changes { get; internal set; }
        /// <summary>Each row's band.</summary>
        public ReadOnlySpan<byte> Bands { get; internal set; }
        /// <summary>The keys of the watches that have ended. Their members have left, in the rows.</summary>
        public ReadOnlySpan<ulong> Ended { get; internal set; }

        /// <summary>Walks the rows.</summary>
        public readonly Enumerator GetEnumerator() => new Enumerator(this);

        /// <summary>For <c>foreach</c>.</summary>
        public ref struct Enumerator
        {
            private readonly WatchEvents _events;
            private int _row;
            private int _listing;
            private int _listingEnd;

            internal Enumerator(WatchEvents events)
            {
                _events = events;
                _row = _listing = -1;
                _listingEnd = 0;
            }

            /// <summary>The row.</summary>
            public readonly WatchEvent Current =>
                new WatchEvent(_events.Keys[_listing], _events.Ids[_row], _events.Changes[_row], _events.Bands[_row]);

            /// <summary>Goes to the next row, if there is one.</summary>
            public bool MoveNext()
            {
                if (++_row >= _events.Ids.Length) return false;
                while (_row == _listingEnd) _listingEnd += _events.Counts[++_listing];
                return true;
            }
        }
    }

    /// <summary>
    /// The members whose turn it is to be sent, as columns. Over several ticks it is the union of theirs, less those
    /// that have since left.
    /// </summary>
    public ref struct Due
    {
        /// <summary>The watches that have any.</summary>
        public ReadOnlySpan<ulong> Keys { get; internal set; }
        /// <summary>How many each of <see cref="Keys"/> has.</summary>
        public ReadOnlySpan<int> Counts { get; internal set; }
        /// <summary>The members of each watch in turn, ascending within each.</summary>
        public ReadOnlySpan<ulong> Ids { get; internal set; }
    }
}
