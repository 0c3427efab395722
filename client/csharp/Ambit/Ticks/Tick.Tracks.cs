using System;
using Ambit.Native;

namespace Ambit
{
    public sealed unsafe partial class Tick
    {
        /// <summary>
        /// Defines a track, or replaces the one of that name for the whole tick. A parent comes first.
        /// </summary>
        public void DefineTrack(Track track)
        {
            using var call = Call.Begin();
            if (!Require.NotNull(track, nameof(track)).Points.IsEmpty) call.AddArray(Key.Points, track.Points);
            if (!track.Bezier.IsEmpty) call.AddArray(Key.Bezier, track.Bezier);
            call.AddArray(Key.Left, track.Left);
            call.AddArray(Key.Right, track.Right);
            call.Add(Field.Of(Key.Open, track.IsOpen));
            call.Add(Field.Of(Key.Spacing, track.Spacing));
            call.AddArray(Key.RacingLine, track.RacingLine);
            if (track.Parent != null) call.Add(Key.Parent, Value.Of(track.Parent, nameof(track)));
            call.AddArray(Key.ParentAlongs, track.ParentAlongs);
            Write(WriteKind.DefineTrack, Key.Name, track.Name, call.Fields);
        }

        /// <summary>The tick is refused if the track would still have a vehicle or a branch.</summary>
        public void RemoveTrack(string name) => Write(WriteKind.RemoveTrack, Key.Name, name, default);

        /// <summary>
        /// Makes an entity a vehicle, at the stretch nearest to where this tick leaves it. From then on its laps are
        /// counted. With no lap, it is put within half a lap of where it was, or else of distance 0.
        /// </summary>
        public void PutOnTrack(ulong id, string track, int? lap = null) =>
            PutOnTrack(stackalloc[] { id }, track, lap.HasValue ? stackalloc[] { lap.Value } : default(Span<int>));

        /// <summary>The same for many, given one lap for all, or one for each, or none.</summary>
        public void PutOnTrack(ReadOnlySpan<ulong> ids, string track, ReadOnlySpan<int> laps = default)
        {
            fixed (ulong* firstId = ids)
            fixed (int* firstLap = laps)
            {
                Span<Field> fields =
                    stackalloc[] { Field.Of(Key.Id, firstId, ids.Length), Field.Of(Key.Lap, firstLap, laps.Length) };
                Write(WriteKind.PutOnTrack, Key.Track, track, fields.Slice(0, laps.IsEmpty ? 1 : 2));
            }
        }

        /// <summary>It is a vehicle no longer.</summary>
        public void TakeOffTrack(ulong id) => Write(WriteKind.TakeOffTrack, stackalloc[] { Id(id) });

        /// <summary>The same for many.</summary>
        public void TakeOffTrack(ReadOnlySpan<ulong> ids) => Write(WriteKind.TakeOffTrack, ids);

        /// <summary>
        /// Puts an entity's centre at a place, which makes it a vehicle. It keeps its height, which an earlier move can
        /// set.
        /// </summary>
        public void MoveOnTrack(ulong id, string track, TrackPlace place) =>
            Write(WriteKind.MoveOnTrack, Key.Track, track, stackalloc[] { Id(id), place.Forward, place.Across });

        /// <summary>The same for many.</summary>
        public void MoveOnTrack(ReadOnlySpan<ulong> ids, string track, TrackPlaces places)
        {
            fixed (ulong* first = ids)
            {
                using var call = Call.Begin();
                call.Add(Field.Of(Key.Id, first, ids.Length));
                if (places.InWorldUnits) call.AddArray(Key.Along, places.Alongs);
                else call.AddArray(Key.TrackDistance, places.Distances);
                if (!places.Across.IsEmpty) call.AddArray(places.AcrossKey, places.Across);
                Write(WriteKind.MoveOnTrack, Key.Track, track, call.Fields);
            }
        }

        /// <summary>Respawns an entity at a place.</summary>
        public void Teleport(ulong id, string track, TrackPlace place) =>
            Write(WriteKind.Teleport, Key.Track, track, stackalloc[] { Id(id), place.Forward, place.Across });

        /// <summary>Respawns it at a position, in a stated lap.</summary>
        public void Teleport(ulong id, Point position, string track, int lap) =>
            Write(
                WriteKind.Teleport, Key.Track, track,
                stackalloc[] { Id(id), Point.ToField(Key.Position, &position), Field.Of(Key.Lap, (long)lap) });
    }
}
