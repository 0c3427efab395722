using System;
using System.Runtime.InteropServices;
using Ambit.Native;

namespace Ambit
{
    /// <summary>
    /// One question's answer, as columns. One that was not asked for is empty, as <see cref="Ids"/> is for a count. The
    /// spans last until the <see cref="Ambit.Reply"/> is disposed.
    /// </summary>
    public readonly struct Answer
    {
        private readonly Reply? _reply;
        private readonly int _query;
        private readonly int _question;
        private readonly int _firstRow;
        private readonly StoredColumn _ids;

        internal Answer(Reply reply, int query, int question, int firstRow, int count, StoredColumn ids)
        {
            _reply = reply;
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
            : Reply.Column<StatusCode>(_query, Key.FailedCode).Span<StatusCode>()[index];

        /// <summary>The same with the server's message, ready to throw; or null.</summary>
        public AmbitException? Error => Failure is var index && index < 0
            ? null
            : new AmbitException(Code, Reply.Texts(_query, Key.FailedMessage)[index]);

        /// <summary>Each row's entity.</summary>
        public ReadOnlySpan<ulong> Ids
        {
            get
            {
                Reply.Handle.CheckNotDisposed();
                return Rows<ulong>(_ids, 1);
            }
        }

        /// <summary>A point for each row: x, y, z, x, y, z...</summary>
        public ReadOnlySpan<double> Positions => Rows<double>(Key.Position, Reply.Dimensions);
        /// <summary>Each entity's radius.</summary>
        public ReadOnlySpan<double> Radii => Rows<double>(Key.Radius);
        /// <summary>Each entity's tags.</summary>
        public ReadOnlySpan<ulong> Tags => Rows<ulong>(Key.Tags);
        /// <summary>To each entity's surface.</summary>
        public ReadOnlySpan<double> Distances => Rows<double>(Key.Distance);
        /// <summary>A vector for each row.</summary>
        public ReadOnlySpan<double> Velocities => Rows<double>(Key.Velocity, Reply.Dimensions);
        /// <summary>Each entity's orientation.</summary>
        public ReadOnlySpan<Orientation> Orientations =>
            MemoryMarshal.Cast<double, Orientation>(Rows<double>(Key.Orientation, 4));
        /// <summary>Each entity's group.</summary>
        public ReadOnlySpan<ulong> Groups => Rows<ulong>(Key.Group);
        /// <summary>Each entity's phase.</summary>
        public ReadOnlySpan<uint> Phases => Rows<uint>(Key.Phase);
        /// <summary>Each entity's sight.</summary>
        public ReadOnlySpan<double> Sights => Rows<double>(Key.Sight);
        /// <summary>Each entity's visible range.</summary>
        public ReadOnlySpan<double> VisibleRanges => Rows<double>(Key.VisibleRange);
        /// <summary>Of a cast or a line of sight: how far along each is first touched, from 0 to 1.</summary>
        public ReadOnlySpan<double> Fractions => Rows<double>(Key.Fraction);
        /// <summary>Of a course, or of pairs that look ahead: the seconds until each is first touched.</summary>
        public ReadOnlySpan<double> Times => Rows<double>(Key.Time);
        /// <summary>Of pairs: each pair's higher id.</summary>
        public ReadOnlySpan<ulong> OtherIds => Rows<ulong>(Key.OtherId);
        /// <summary>
        /// Of a <see cref="ContactTracker"/>: whether each pair has begun to touch, rather than ended.
        /// </summary>
        public ReadOnlySpan<bool> Begun => Rows<bool>(Key.Begun);
        /// <summary>A point for each contact: the middle of the overlap.</summary>
        public ReadOnlySpan<double> ContactPoints => Rows<double>(Key.ContactPoint, Reply.Dimensions);
        /// <summary>
        /// A unit vector for each contact, from the first party (what is cast, the anchor or the lower id).
        /// </summary>
        public ReadOnlySpan<double> Normals => Rows<double>(Key.Normal, Reply.Dimensions);
        /// <summary>Each contact's depth. Between bodies, the deepest is given.</summary>
        public ReadOnlySpan<double> Depths => Rows<double>(Key.Depth);
        /// <summary>Each contact's sphere of the first party's body; 0 if it has none.</summary>
        public ReadOnlySpan<int> FirstSpheres => Rows<int>(Key.FirstSphere);
        /// <summary>The same of the second party.</summary>
        public ReadOnlySpan<int> SecondSpheres => Rows<int>(Key.SecondSphere);
        /// <summary>Each place's <see cref="TrackDistance"/>.</summary>
        public ReadOnlySpan<int> TrackDistances => Rows<int>(Key.TrackDistance);
        /// <summary>Each place across its track: -1 at the left edge, and +1 at the right.</summary>
        public ReadOnlySpan<double> Crosses => Rows<double>(Key.Cross);
        /// <summary>Each place along its track, in world units and with laps included.</summary>
        public ReadOnlySpan<double> Alongs => Rows<double>(Key.Along);
        /// <summary>Each place to the right of the centre line, in world units.</summary>
        public ReadOnlySpan<double> Offsets => Rows<double>(Key.Offset);
        /// <summary>Whether each place is between the edges.</summary>
        public ReadOnlySpan<Surface> Surfaces => Rows<Surface>(Key.Surface);
        /// <summary>Each place to the right of the racing line, in world units.</summary>
        public ReadOnlySpan<double> LineOffsets => Rows<double>(Key.LineOffset);
        /// <summary>How far ahead each vehicle is, in world units.</summary>
        public ReadOnlySpan<double> Gaps => Rows<double>(Key.Gap);
        /// <summary>The same as a <see cref="TrackDistance"/>.</summary>
        public ReadOnlySpan<int> GapDistances => Rows<int>(Key.GapDistance);
        /// <summary>Of a locate or a steer: x, y for each row.</summary>
        public ReadOnlySpan<double> GroundPoints => Rows<double>(Key.GroundPoint, 2);
        /// <summary>Of an overtake: left, then right. See <see cref="Passing"/>.</summary>
        public ReadOnlySpan<double> FreeWidths => Rows<double>(Key.FreeWidths, 2);
        /// <summary>Of an overtake: x, y to the left, then to the right.</summary>
        public ReadOnlySpan<double> SteeringPoints => Rows<double>(Key.SteeringPoints, 4);

        /// <summary>Of an overtake. Null if no one is ahead, or the question failed.</summary>
        public Passing? Passing => FreeWidths.IsEmpty ? (Passing?)null : new Passing(this);

        private Reply Reply => _reply ?? throw new InvalidOperationException("The answer is from no reply.");

        private int Failure => Reply.Column<int>(_query, Key.Failed).Span<int>().BinarySearch(_question);

        /// <summary>With <see cref="Columns.Bodies"/>: the name of a row's body, or null if it has none.</summary>
        public string? GetBody(int row) => Name(Key.Body, Key.BodyIndex, row);

        /// <summary>With <see cref="Columns.Tracks"/>: the name of a row's track, or null if it has none.</summary>
        public string? GetTrack(int row) => Name(Key.Track, Key.TrackIndex, row);

        private string? Name(Key names, Key indices, int row)
        {
            ReadOnlySpan<int> rows = Rows<int>(indices);
            Require.Index(row, rows.Length, nameof(row));
            string name = Reply.Texts(_query, names)[rows[row]];
            return name.Length == 0 ? null : name;
        }

        private ReadOnlySpan<T> Rows<T>(Key key, int width = 1) where T : unmanaged =>
            Rows<T>(Reply.Column<T>(_query, key), width);

        private ReadOnlySpan<T> Rows<T>(StoredColumn column, int width) where T : unmanaged =>
            column.Count == 0 ? default : column.Span<T>().Slice(_firstRow * width, Count * width);
    }
}
