using System;

namespace Ambit
{
    /// <summary>Everything about one entity.</summary>
    public partial struct Entity
    {
        /// <summary>With no radius, tags, velocity or body.</summary>
        public Entity(ulong id, Point position) : this()
        {
            Id = id;
            Position = position;
        }
    }

    /// <summary>
    /// Fields of many entities, as in <see cref="Entity"/>. Each column that is set has a value for each id. One of
    /// plain numbers may instead have one value for all.
    /// </summary>
    public ref partial struct EntityColumns
    {
        /// <summary>With no columns yet.</summary>
        public EntityColumns(ReadOnlySpan<ulong> ids) : this() => Ids = ids;
    }
}
