using System;
using Ambit.Native;

namespace Ambit
{
    public sealed unsafe partial class Tick
    {
        /// <summary>Defines a geometry, or replaces the one of that name for every obstacle that has it.</summary>
        public void DefineGeometry(Geometry geometry)
        {
            using var call = Call.Begin();
            call.AddArray(Key.Vertices, Require.NotNull(geometry, nameof(geometry)).Vertices);
            call.AddArray(Key.Triangles, geometry.Triangles);
            call.AddArray(Key.Heights, geometry.Heights);
            call.Add(Field.Of(Key.Columns, (long)geometry.Columns));
            call.Add(Field.Of(Key.Cell, geometry.Cell));
            call.AddArray(Key.HalfExtents, geometry.HalfExtents);
            call.AddArray(Key.Points, geometry.Corners);
            call.AddArray(Key.Height, geometry.Height);
            call.Add(Field.Of(Key.Flipped, geometry.IsFlipped));
            Write(WriteKind.DefineGeometry, Key.Name, geometry.Name, call.Fields);
        }

        /// <summary>
        /// Rewrites a rectangle of a height field, from that column of that row on. The heights are rows of
        /// <paramref name="columns"/> each.
        /// </summary>
        public void SetHeights(string geometry, int column, int row, int columns, RealSpan heights)
        {
            fixed (byte* pinned = heights.Numbers)
            {
                Span<Field> fields = stackalloc[]
                {
                    Field.Of(Key.Column, (long)column),
                    Field.Of(Key.Row, (long)row),
                    Field.Of(Key.Columns, (long)columns),
                    heights.Numbers.ToField(Key.Heights, pinned, 1),
                };
                Write(WriteKind.SetHeights, Key.Geometry, geometry, fields);
            }
        }

        /// <summary>The tick is refused if an obstacle still has the geometry. An unknown name is ignored.</summary>
        public void RemoveGeometry(string name) => Write(WriteKind.RemoveGeometry, Key.Name, name, default);

        /// <summary>Adds an obstacle, or replaces every field of one that exists.</summary>
        public void UpsertObstacle(Obstacle obstacle)
        {
            Point position = obstacle.Position;
            Orientation orientation = obstacle.Orientation;
            using var call = Call.Begin();
            call.Add(Id(obstacle.Id));
            if (position.Dimensions != 0) call.Add(Point.ToField(Key.Position, &position));
            call.Add(Field.Of(Key.Orientation, &orientation, 1));
            call.Add(Field.Of(Key.Scale, obstacle.Scale));
            call.Add(Field.Of(Key.Tags, obstacle.Tags));
            call.Add(Field.Of(Key.Phase, (ulong)obstacle.Phase));
            Write(WriteKind.UpsertObstacle, Key.Geometry, obstacle.Geometry, call.Fields);
        }

        /// <summary>The same for many, which need geometries.</summary>
        public void UpsertObstacles(ObstacleColumns obstacles) => Write(WriteKind.UpsertObstacle, obstacles);

        /// <summary>Changes only the columns that are set.</summary>
        public void SetObstacles(ObstacleColumns obstacles) => Write(WriteKind.SetObstacle, obstacles);

        /// <summary>Sets an obstacle's position.</summary>
        public void MoveObstacle(ulong id, Point position) => SetObstacle(id, Point.ToField(Key.Position, &position));

        /// <summary>Sets its orientation.</summary>
        public void SetObstacleOrientation(ulong id, Orientation orientation) =>
            SetObstacle(id, Field.Of(Key.Orientation, &orientation, 1));

        /// <summary>Sets its tags.</summary>
        public void SetObstacleTags(ulong id, ulong tags) => SetObstacle(id, Field.Of(Key.Tags, tags));

        /// <summary>Sets its phase.</summary>
        public void SetObstaclePhase(ulong id, uint phase) => SetObstacle(id, Field.Of(Key.Phase, (ulong)phase));

        /// <summary>Removes an obstacle. An entity with the id stays.</summary>
        public void RemoveObstacle(ulong id) => Write(WriteKind.RemoveObstacle, stackalloc[] { Id(id) });

        /// <summary>Removes many.</summary>
        public void RemoveObstacles(ReadOnlySpan<ulong> ids) => Write(WriteKind.RemoveObstacle, ids);

        private void SetObstacle(ulong id, Field field) => Write(WriteKind.SetObstacle, stackalloc[] { Id(id), field });

        private void Write(WriteKind kind, ObstacleColumns of)
        {
            Numbers tags = Numbers.Of(of.Tags), phases = Numbers.Of(of.Phases);
            fixed (ulong* ids = of.Ids)
            fixed (byte* positions = of.Positions.Numbers, turns = of.Orientations.Numbers, scales = of.Scales.Numbers)
            fixed (byte* pinnedTags = tags, pinnedPhases = phases)
            {
                using var call = Call.Begin();
                call.Add(Field.Of(Key.Id, ids, of.Ids.Length));
                if (of.Geometries != null) call.Add(Key.Geometry, of.Geometries);
                call.Add(Key.Position, of.Positions.Numbers, positions, Registry.Dimensions);
                call.Add(Key.Orientation, of.Orientations.Numbers, turns, 4);
                call.Add(Key.Scale, of.Scales.Numbers, scales, 1);
                call.Add(Key.Tags, tags, pinnedTags, 1);
                call.Add(Key.Phase, phases, pinnedPhases, 1);
                Write(kind, call.Fields);
            }
        }
    }
}
