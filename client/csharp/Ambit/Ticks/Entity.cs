using System;
using System.Collections.Generic;

namespace Ambit
{
    /// <summary>Everything about one entity.</summary>
    public struct Entity
    {
        /// <summary>With no radius, tags, velocity or body.</summary>
        public Entity(ulong id, Point position) : this()
        {
            Id = id;
            Position = position;
        }

        /// <summary>Any value.</summary>
        public ulong Id { get; set; }
        /// <summary>Its centre.</summary>
        public Point Position { get; set; }
        /// <summary>0 for a point.</summary>
        public double Radius { get; set; }
        /// <summary>64 bits that mean what the game likes.</summary>
        public ulong Tags { get; set; }
        /// <summary>In units a second.</summary>
        public Point Velocity { get; set; }
        /// <summary>Null for unturned.</summary>
        public Orientation? Orientation { get; set; }
        /// <summary>The name of a <see cref="Ambit.Body"/>, or null.</summary>
        public string? Body { get; set; }
        /// <summary>A party or a team. 0 for none.</summary>
        public ulong Group { get; set; }
        /// <summary>Entities in two phases never collide or see each other. 0 is in all.</summary>
        public uint Phase { get; set; }
        /// <summary>How far it sees.</summary>
        public double Sight { get; set; }
        /// <summary>How far away it is seen, even by those with less sight.</summary>
        public double VisibleRange { get; set; }
    }

    /// <summary>
    /// Fields of many entities, as in <see cref="Entity"/>. Each column that is set has a value for each id. One of
    /// plain numbers may instead have one value for all.
    /// </summary>
    public ref struct EntityColumns
    {
        /// <summary>With no columns yet.</summary>
        public EntityColumns(ReadOnlySpan<ulong> ids) : this() => Ids = ids;

        /// <summary>Whom the rows are about.</summary>
        public ReadOnlySpan<ulong> Ids { get; set; }
        /// <summary><see cref="Entity.Position"/>.</summary>
        public RealSpan Positions { get; set; }
        /// <summary><see cref="Entity.Radius"/>.</summary>
        public RealSpan Radii { get; set; }
        /// <summary><see cref="Entity.Tags"/>.</summary>
        public ReadOnlySpan<ulong> Tags { get; set; }
        /// <summary><see cref="Entity.Velocity"/>.</summary>
        public RealSpan Velocities { get; set; }
        /// <summary><see cref="Entity.Orientation"/>.</summary>
        public OrientationSpan Orientations { get; set; }
        /// <summary>Names of bodies, where "" is none: one for all, one for each, or those that are indexed.</summary>
        public IReadOnlyList<string>? Bodies { get; set; }
        /// <summary>For each entity, which of <see cref="Bodies"/> it has.</summary>
        public ReadOnlySpan<int> BodyIndices { get; set; }
        /// <summary><see cref="Entity.Group"/>.</summary>
        public ReadOnlySpan<ulong> Groups { get; set; }
        /// <summary><see cref="Entity.Phase"/>.</summary>
        public ReadOnlySpan<uint> Phases { get; set; }
        /// <summary><see cref="Entity.Sight"/>.</summary>
        public RealSpan Sights { get; set; }
        /// <summary><see cref="Entity.VisibleRange"/>.</summary>
        public RealSpan VisibleRanges { get; set; }
    }
}
