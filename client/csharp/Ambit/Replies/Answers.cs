using System;
using System.Collections;
using System.Collections.Generic;
using Ambit.Native;

namespace Ambit
{
    /// <summary>The answers to one query, by question: a view into a <see cref="Reply"/>.</summary>
    public readonly struct Answers : IReadOnlyList<Answer>
    {
        private readonly Reply _reply;
        private readonly int _query;
        private readonly StoredColumn _counts;
        private readonly StoredColumn _starts;
        private readonly StoredColumn _ids;

        internal Answers(Reply reply, int query)
        {
            _reply = reply;
            _query = query;
            _counts = reply.Column<int>(query, Key.Count);
            _starts = reply.Column<long>(query, Key.Start);
            _ids = reply.Column<ulong>(query, Key.Id);
        }

        /// <summary>The number of questions.</summary>
        public int Count => _counts.Count;

        /// <summary>Each question's <see cref="Answer.Count"/>.</summary>
        public ReadOnlySpan<int> Counts
        {
            get
            {
                _reply?.Handle.CheckNotDisposed();
                return _counts.Span<int>();
            }
        }

        /// <summary>Counts the reports to a <see cref="ContactTracker"/>; otherwise 0.</summary>
        public ulong ReportNumber => _reply?.Get(_query, Key.Report).Bits ?? 0;

        /// <summary>The rows of all the questions, end to end.</summary>
        public Answer AllRows
        {
            get
            {
                int rows = 0;
                foreach (int count in Counts) rows = checked(rows + count);
                return new Answer(_reply, _query, Answer.NoQuestion, 0, rows, _ids);
            }
        }

        /// <summary>One question's answer.</summary>
        public Answer this[int index]
        {
            get
            {
                Require.Index(index, Count, nameof(index));
                return new Answer(_reply, _query, index, (int)_starts.Span<long>()[index], Counts[index], _ids);
            }
        }

        /// <summary>Walks the answers, without garbage.</summary>
        public Enumerator GetEnumerator() => new Enumerator(this);

        IEnumerator<Answer> IEnumerable<Answer>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>For <c>foreach</c>.</summary>
        public struct Enumerator : IEnumerator<Answer>
        {
            private readonly Answers _answers;
            private int _index;

            internal Enumerator(Answers answers)
            {
                _answers = answers;
                _index = -1;
            }

            /// <inheritdoc/>
            public readonly Answer Current => _answers[_index];

            readonly object IEnumerator.Current => Current;

            /// <inheritdoc/>
            public bool MoveNext() => ++_index < _answers.Count;

            /// <inheritdoc/>
            public void Reset() => _index = -1;

            /// <inheritdoc/>
            public readonly void Dispose()
            {
            }
        }
    }
}
