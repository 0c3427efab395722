using System;
using Ambit.Native;

namespace Ambit
{
    /// <summary>
    /// One question's answer, as columns. One that was not asked for is empty, as <see cref="Ids"/> is for a count. The
    /// spans last until the <see cref="ColumnSource"/> that gave it is disposed.
    /// </summary>
    public readonly partial struct Answer
    {
        // Stands for the question of rows that answer none, or several.
        internal const int NoQuestion = -1;

        private readonly ColumnSource? _source;
        private readonly int _query;
        private readonly int _question;
        private readonly int _firstRow;
        private readonly StoredColumn _ids;

        internal Answer(ColumnSource source, int query, int question, int firstRow, int count, StoredColumn ids)
        {
            _source = source;
            _query = query;
            _question = question;
            _firstRow = firstRow;
            _ids = ids;
            Count = count;
        }

        /// <summary>The number of rows, or of those that there would be if this were not a count.</summary>
        public int Count { get; }

        /// <summary>Whether the question was answered, and nothing is in the way.</summary>
        public bool IsClear => Count == 0 && Code == StatusCode.Ok;

        /// <summary>
        /// Not <see cref="StatusCode.Ok"/> if this question failed alone. It then has no rows, but for a line of sight
        /// or a fit, which has a blank one whose id is <see cref="ulong.MaxValue"/>, so that it never reads as clear.
        /// </summary>
        public StatusCode Code => Failure is var index && index < 0
            ? StatusCode.Ok
            : Source.Column<StatusCode>(_query, Key.FailedCode).Span<StatusCode>()[index];

        /// <summary>The same with the server's message, ready to throw; or null.</summary>
        public AmbitException? Error => Failure is var index && index < 0
            ? null
            : new AmbitException(Code, Source.Texts(_query, Key.FailedMessage)[index]);

        /// <summary>Each row's entity.</summary>
        public ReadOnlySpan<ulong> Ids
        {
            get
            {
                Source.Handle.CheckNotDisposed();
                return Rows<ulong>(_ids, 1);
            }
        }

        /// <summary>Of an overtake. Null if no one is ahead, or the question failed.</summary>
        public Passing? Passing => FreeWidths.IsEmpty ? (Passing?)null : new Passing(this);

        private ColumnSource Source => _source ?? throw new InvalidOperationException("The answer is from no reply.");

        private int Failure =>
            _question == NoQuestion ? -1 : Source.Column<int>(_query, Key.Failed).Span<int>().BinarySearch(_question);

        private string? Name(Key names, Key indices, int row)
        {
            ReadOnlySpan<int> rows = Rows<int>(indices, 1);
            Require.Index(row, rows.Length, nameof(row));
            string name = Source.Texts(_query, names)[rows[row]];
            return name.Length == 0 ? null : name;
        }

        private ReadOnlySpan<T> Rows<T>(Key key, int width) where T : unmanaged =>
            Rows<T>(Source.Column<T>(_query, key), width);

        private ReadOnlySpan<T> Rows<T>(StoredColumn column, int width) where T : unmanaged =>
            column.Count == 0 ? default : column.Span<T>().Slice(_firstRow * width, Count * width);
    }
}
