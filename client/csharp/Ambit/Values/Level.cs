using System;
using System.Collections.Generic;
using Ambit.Native;

namespace Ambit
{
    /// <summary>
    /// A shape that any number of obstacles place. It has the members of one kind, and keeps the arrays that it is
    /// given, which are read when it is defined. In 2 dimensions it is a box or a polygon.
    /// </summary>
    public sealed class Geometry
    {
        internal Geometry(Func<Key, Field> get) : this(get(Key.Name).Text())
        {
            double[] Reals(Key key) => get(key).Span<double>().ToArray();
            Vertices = Reals(Key.Vertices);
            Triangles = get(Key.Triangles).Span<int>().ToArray();
            Heights = Reals(Key.Heights);
            Columns = (int)get(Key.Columns).Bits;
            Cell = get(Key.Cell).Real;
            HalfExtents = Reals(Key.HalfExtents);
            Corners = Reals(Key.Points);
            Height = Reals(Key.Height);
            IsFlipped = get(Key.Flipped).Flag;
        }

        private Geometry(string name) => Name = Require.NotNull(name, nameof(name));

        /// <summary>1 to 256 bytes.</summary>
        public string Name { get; }
        /// <summary>Of a mesh: x, y, z, x, y, z...</summary>
        public ReadOnlyMemory<double> Vertices { get; private set; }
        /// <summary>Of a mesh: three indexes into the vertices for each.</summary>
        public ReadOnlyMemory<int> Triangles { get; private set; }
        /// <summary>Of a height field, row after row.</summary>
        public ReadOnlyMemory<double> Heights { get; private set; }
        /// <summary>Of a height field: the samples in a row.</summary>
        public int Columns { get; private set; }
        /// <summary>Of a height field: the distance between samples.</summary>
        public double Cell { get; private set; }
        /// <summary>Of a box.</summary>
        public ReadOnlyMemory<double> HalfExtents { get; private set; }
        /// <summary>Of a polygon: x, y, x, y...</summary>
        public ReadOnlyMemory<double> Corners { get; private set; }
        /// <summary>Of a polygon in 3 dimensions: low, then high.</summary>
        public ReadOnlyMemory<double> Height { get; private set; }
        /// <summary>The normals of a mesh or a height field are reversed, and so which faces are ground.</summary>
        public bool IsFlipped { get; private set; }

        /// <summary>Triangles, which block from both sides. The normal of a, b, c is (b - a) x (c - a).</summary>
        public static Geometry Mesh(
            string name, ReadOnlyMemory<double> vertices, ReadOnlyMemory<int> triangles, bool flipped = false) =>
            new Geometry(name) { Vertices = vertices, Triangles = triangles, IsFlipped = flipped };

        /// <summary>Terrain. Column i of row j is at (cell * i, cell * j) on the ground axes.</summary>
        public static Geometry HeightField(
            string name, ReadOnlyMemory<double> heights, int columns, double cell, bool flipped = false) =>
            new Geometry(name) { Heights = heights, Columns = columns, Cell = cell, IsFlipped = flipped };

        /// <summary>A solid that reaches so far from its origin along each axis.</summary>
        public static Geometry Box(string name, Point halfExtents) =>
            new Geometry(name) { HalfExtents = halfExtents.ToArray() };

        /// <summary>A solid in 2 dimensions. It may be concave, but must not cross or touch itself.</summary>
        public static Geometry Polygon(string name, ReadOnlyMemory<double> corners) =>
            new Geometry(name) { Corners = corners };

        /// <summary>The same in 3 dimensions, on the ground axes and between two heights.</summary>
        public static Geometry Polygon(string name, ReadOnlyMemory<double> corners, double low, double high) =>
            new Geometry(name) { Corners = corners, Height = new[] { low, high } };
    }

    /// <summary>A geometry that is scaled, then turned, then moved.</summary>
    public struct Obstacle
    {
        /// <summary>Unturned and unscaled, with no tags, and at the origin if no position is given.</summary>
        public Obstacle(ulong id, string geometry, Point position = default) : this()
        {
            Id = id;
            Geometry = geometry;
            Position = position;
            Orientation = Orientation.Identity;
            Scale = 1;
        }

        internal Obstacle(Func<Key, Field> get)
            : this(get(Key.Id).Bits, get(Key.Geometry).Text(), new Point(get(Key.Position).Span<double>()))
        {
            ReadOnlySpan<double> turn = get(Key.Orientation).Span<double>();
            Orientation = Orientation.FromWxyz(turn[0], turn[1], turn[2], turn[3]);
            Scale = get(Key.Scale).Real;
            Tags = get(Key.Tags).Bits;
            Phase = (uint)get(Key.Phase).Bits;
        }

        /// <summary>An entity may have the same id.</summary>
        public ulong Id { get; set; }
        /// <summary>The name of a geometry. An unknown one refuses the tick.</summary>
        public string Geometry { get; set; }
        /// <summary>Of the geometry's origin.</summary>
        public Point Position { get; set; }
        /// <summary>A turn about the geometry's origin.</summary>
        public Orientation Orientation { get; set; }
        /// <summary>From 1e-9 to 1e9.</summary>
        public double Scale { get; set; }
        /// <summary>A question that gives a mask meets only the obstacles that have a bit of it.</summary>
        public ulong Tags { get; set; }
        /// <summary>It blocks only those who share its phase: theirs is equal, or either is 0.</summary>
        public uint Phase { get; set; }
    }

    /// <summary>Fields of many obstacles, as in <see cref="Obstacle"/>.</summary>
    public ref struct ObstacleColumns
    {
        /// <summary>With no columns yet.</summary>
        public ObstacleColumns(ReadOnlySpan<ulong> ids) : this() => Ids = ids;

        /// <summary>The obstacles.</summary>
        public ReadOnlySpan<ulong> Ids { get; set; }
        /// <summary>A name for each, or one for all.</summary>
        public IReadOnlyList<string>? Geometries { get; set; }
        /// <summary>A point for each.</summary>
        public RealSpan Positions { get; set; }
        /// <summary>One for each.</summary>
        public OrientationSpan Orientations { get; set; }
        /// <summary>One for each, or one for all.</summary>
        public RealSpan Scales { get; set; }
        /// <summary>A mask for each, or one for all.</summary>
        public ReadOnlySpan<ulong> Tags { get; set; }
        /// <summary>One for each, or one for all.</summary>
        public ReadOnlySpan<uint> Phases { get; set; }
    }

    /// <summary>A world's walls, terrain and buildings, from <see cref="Client.GetLevel"/>.</summary>
    public sealed class Level
    {
        internal Level(Geometry[] geometries, Obstacle[] obstacles)
        {
            Geometries = geometries;
            Obstacles = obstacles;
        }

        /// <summary>By name.</summary>
        public IReadOnlyList<Geometry> Geometries { get; }
        /// <summary>By id.</summary>
        public IReadOnlyList<Obstacle> Obstacles { get; }
    }
}
