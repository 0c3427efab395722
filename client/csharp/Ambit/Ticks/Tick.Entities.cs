using System;
using System.Collections.Generic;
using Ambit.Native;

namespace Ambit
{
    public sealed unsafe partial class Tick
    {
        /// <summary>Adds entities, which need positions, or replaces every field of those that exist.</summary>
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

        /// <summary>Sets those bits of an entity's tags.</summary>
        public void AddTags(ulong id, ulong tags) => Set(id, Field.Of(Key.AddTags, tags));

        /// <summary>The same for many, given a mask for each or one for all.</summary>
        public void AddTags(ReadOnlySpan<ulong> ids, ReadOnlySpan<ulong> tags) =>
            Write(WriteKind.Set, ids, Key.AddTags, Numbers.Of(tags), 1);

        /// <summary>Clears those bits of its tags.</summary>
        public void RemoveTags(ulong id, ulong tags) => Set(id, Field.Of(Key.RemoveTags, tags));

        /// <summary>The same for many, given a mask for each or one for all.</summary>
        public void RemoveTags(ReadOnlySpan<ulong> ids, ReadOnlySpan<ulong> tags) =>
            Write(WriteKind.Set, ids, Key.RemoveTags, Numbers.Of(tags), 1);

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

        // Ends the upsert of one entity, whose numbers `call` has.
        private void Upsert(Call call, string? body)
        {
            if (body == null) Write(WriteKind.Upsert, call.Fields);
            else Write(WriteKind.Upsert, Key.Body, body, call.Fields);
        }

        // Ends a write of many entities, whose numbers `call` has.
        private void Write(WriteKind kind, Call call, IReadOnlyList<string>? bodies, ReadOnlySpan<int> bodyIndices)
        {
            if (bodies != null) call.Add(Key.Body, bodies);
            Numbers indices = Numbers.Of(bodyIndices);
            fixed (byte* pinned = indices)
            {
                call.Add(Key.BodyIndex, indices, pinned, 1);
                Write(kind, call.Fields);
            }
        }
    }
}
