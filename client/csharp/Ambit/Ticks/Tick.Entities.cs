using System;
using Ambit.Native;

namespace Ambit
{
    public sealed unsafe partial class Tick
    {
        /// <summary>Adds an entity, or replaces every field of one that exists and takes it off its track.</summary>
        public void Upsert(Entity entity)
        {
            Point position = entity.Position, velocity = entity.Velocity;
            Orientation orientation = entity.Orientation.GetValueOrDefault();
            using var call = Call.Begin();
            call.Add(Id(entity.Id));
            call.Add(Point.ToField(Key.Position, &position));
            if (entity.Radius != 0) call.Add(Field.Of(Key.Radius, entity.Radius));
            if (entity.Tags != 0) call.Add(Field.Of(Key.Tags, entity.Tags));
            if (velocity.Dimensions != 0) call.Add(Point.ToField(Key.Velocity, &velocity));
            if (entity.Orientation.HasValue) call.Add(Field.Of(Key.Orientation, &orientation, 1));
            if (entity.Group != 0) call.Add(Field.Of(Key.Group, entity.Group));
            if (entity.Phase != 0) call.Add(Field.Of(Key.Phase, (ulong)entity.Phase));
            if (entity.Sight != 0) call.Add(Field.Of(Key.Sight, entity.Sight));
            if (entity.VisibleRange != 0) call.Add(Field.Of(Key.VisibleRange, entity.VisibleRange));
            if (entity.Body == null) Write(WriteKind.Upsert, call.Fields);
            else Write(WriteKind.Upsert, Key.Body, entity.Body, call.Fields);
        }

        /// <summary>The same for many, which need positions.</summary>
        public void Upsert(EntityColumns entities) => Write(WriteKind.Upsert, entities);

        /// <summary>Changes only the columns that are set.</summary>
        public void Set(EntityColumns entities) => Write(WriteKind.Set, entities);

        /// <summary>Removes an entity. An id that names none is listed in the reply.</summary>
        public void Remove(ulong id) => Write(WriteKind.Remove, stackalloc[] { Id(id) });

        /// <summary>Removes many.</summary>
        public void Remove(ReadOnlySpan<ulong> ids) => Write(WriteKind.Remove, ids);

        /// <summary>Sets an entity's position.</summary>
        public void Move(ulong id, Point position) => Set(id, Point.ToField(Key.Position, &position));

        /// <summary>
        /// Moves many. It is fastest with floats, and with ids in the order in which they were added.
        /// </summary>
        public void Move(ReadOnlySpan<ulong> ids, RealSpan positions) =>
            Write(WriteKind.Set, ids, Key.Position, positions.Numbers, Registry.Dimensions);

        /// <summary>A move that rewinding never shows on its way.</summary>
        public void Teleport(ulong id, Point position) =>
            Write(WriteKind.Teleport, stackalloc[] { Id(id), Point.ToField(Key.Position, &position) });

        /// <summary>Teleports many.</summary>
        public void Teleport(ReadOnlySpan<ulong> ids, RealSpan positions) =>
            Write(WriteKind.Teleport, ids, Key.Position, positions.Numbers, Registry.Dimensions);

        /// <summary>Sets <see cref="Entity.Velocity"/>.</summary>
        public void SetVelocity(ulong id, Point velocity) => Set(id, Point.ToField(Key.Velocity, &velocity));

        /// <summary>Sets <see cref="Entity.Orientation"/>.</summary>
        public void SetOrientation(ulong id, Orientation orientation) =>
            Set(id, Field.Of(Key.Orientation, &orientation, 1));

        /// <summary>Sets <see cref="Entity.Radius"/>.</summary>
        public void SetRadius(ulong id, double radius) => Set(id, Field.Of(Key.Radius, radius));

        /// <summary>Replaces <see cref="Entity.Tags"/>.</summary>
        public void SetTags(ulong id, ulong tags) => Set(id, Field.Of(Key.Tags, tags));

        /// <summary>Sets those bits of its tags.</summary>
        public void AddTags(ulong id, ulong tags) => Set(id, Field.Of(Key.AddTags, tags));

        /// <summary>The same for many, given a mask for each or one for all.</summary>
        public void AddTags(ReadOnlySpan<ulong> ids, ReadOnlySpan<ulong> tags) =>
            Write(WriteKind.Set, ids, Key.AddTags, Numbers.Of(tags), 1);

        /// <summary>Clears those bits of its tags.</summary>
        public void RemoveTags(ulong id, ulong tags) => Set(id, Field.Of(Key.RemoveTags, tags));

        /// <summary>The same for many, given a mask for each or one for all.</summary>
        public void RemoveTags(ReadOnlySpan<ulong> ids, ReadOnlySpan<ulong> tags) =>
            Write(WriteKind.Set, ids, Key.RemoveTags, Numbers.Of(tags), 1);

        /// <summary>Sets <see cref="Entity.Group"/>.</summary>
        public void SetGroup(ulong id, ulong group) => Set(id, Field.Of(Key.Group, group));

        /// <summary>Sets <see cref="Entity.Phase"/>.</summary>
        public void SetPhase(ulong id, uint phase) => Set(id, Field.Of(Key.Phase, (ulong)phase));

        /// <summary>Sets <see cref="Entity.Sight"/>.</summary>
        public void SetSight(ulong id, double sight) => Set(id, Field.Of(Key.Sight, sight));

        /// <summary>Sets <see cref="Entity.VisibleRange"/>.</summary>
        public void SetVisibleRange(ulong id, double range) => Set(id, Field.Of(Key.VisibleRange, range));

        /// <summary>Gives an entity a body, or with null takes it away.</summary>
        public void SetBody(ulong id, string? name) =>
            Write(WriteKind.Set, Key.Body, name ?? "", stackalloc[] { Id(id) });

        /// <summary>Defines a body, or replaces the one of that name for every entity that has it.</summary>
        public void DefineBody(Body body)
        {
            using var call = Call.Begin();
            call.AddArray(Key.Center, Require.NotNull(body, nameof(body)).Centers);
            call.AddArray(Key.Radius, body.Radii);
            Write(WriteKind.DefineBody, Key.Name, body.Name, call.Fields);
        }

        /// <summary>The tick is refused if an entity would still have the body. An unknown name is ignored.</summary>
        public void RemoveBody(string name) => Write(WriteKind.RemoveBody, Key.Name, name, default);

        private static Field Id(ulong id) => Field.Of(Key.Id, id);

        private void Set(ulong id, Field field) => Write(WriteKind.Set, stackalloc[] { Id(id), field });

        private void Write(WriteKind kind, ReadOnlySpan<ulong> ids)
        {
            fixed (ulong* first = ids) Write(kind, stackalloc[] { Field.Of(Key.Id, first, ids.Length) });
        }

        private void Write(WriteKind kind, ReadOnlySpan<ulong> ids, Key key, Numbers values, int width)
        {
            fixed (ulong* first = ids)
            fixed (byte* pinned = values)
            {
                Write(kind, stackalloc[] { Field.Of(Key.Id, first, ids.Length), values.ToField(key, pinned, width) });
            }
        }

        private void Write(WriteKind kind, EntityColumns of)
        {
            Numbers tags = Numbers.Of(of.Tags), groups = Numbers.Of(of.Groups), phases = Numbers.Of(of.Phases);
            Numbers indices = Numbers.Of(of.BodyIndices);
            fixed (ulong* ids = of.Ids)
            fixed (byte* positions = of.Positions.Numbers, radii = of.Radii.Numbers, velocities = of.Velocities.Numbers)
            fixed (byte* orientations = of.Orientations.Numbers, sights = of.Sights.Numbers,
                ranges = of.VisibleRanges.Numbers)
            fixed (byte* pinnedTags = tags, pinnedGroups = groups, pinnedPhases = phases, pinnedIndices = indices)
            {
                using var call = Call.Begin();
                call.Add(Field.Of(Key.Id, ids, of.Ids.Length));
                call.Add(Key.Position, of.Positions.Numbers, positions, Registry.Dimensions);
                call.Add(Key.Radius, of.Radii.Numbers, radii);
                call.Add(Key.Tags, tags, pinnedTags);
                call.Add(Key.Velocity, of.Velocities.Numbers, velocities, Registry.Dimensions);
                call.Add(Key.Orientation, of.Orientations.Numbers, orientations, 4);
                if (of.Bodies != null) call.Add(Key.Body, of.Bodies);
                call.Add(Key.BodyIndex, indices, pinnedIndices);
                call.Add(Key.Group, groups, pinnedGroups);
                call.Add(Key.Phase, phases, pinnedPhases);
                call.Add(Key.Sight, of.Sights.Numbers, sights);
                call.Add(Key.VisibleRange, of.VisibleRanges.Numbers, ranges);
                Write(kind, call.Fields);
            }
        }
    }
}
