using System;
using System.Buffers;
using System.Diagnostics.CodeAnalysis;
using Ambit.Native;

namespace Ambit
{
    /// <summary>A value for each question of a query. Make one with <see cref="Each"/>.</summary>
    public abstract class Column
    {
        private protected Column(Layout layout) => Layout = layout;

        internal Layout Layout { get; }

        internal abstract int Count { get; }

        internal abstract MemoryHandle Pin();
    }

    /// <summary>
    /// A column of <typeparamref name="T"/>. It copies nothing: the values are read each time that its query is asked,
    /// so a game builds the query once and refills the array.
    /// </summary>
    public sealed class Column<T> : Column where T : unmanaged
    {
        internal Column(ReadOnlyMemory<T> values) : base(Element<T>.Layout) => Values = values;

        /// <summary>The values. Set this when their number changes.</summary>
        public ReadOnlyMemory<T> Values { get; set; }

        internal override int Count => Values.Length;

        internal override MemoryHandle Pin() => Values.Pin();
    }

    /// <summary>Makes columns, as in <c>Region.Sphere(Each.Of(centers), 30)</c>.</summary>
    [SuppressMessage("Naming", "CA1716", Justification = "Every SDK has this name, and only Visual Basic reserves it.")]
    public static class Each
    {
        /// <summary>A question for each value.</summary>
        public static Column<T> Of<T>(T[] values) where T : unmanaged =>
            new Column<T>(Require.NotNull(values, nameof(values)));

        /// <summary>A question for each value.</summary>
        public static Column<T> Of<T>(Memory<T> values) where T : unmanaged => new Column<T>(values);

        /// <summary>A question for each value.</summary>
        public static Column<T> Of<T>(ReadOnlyMemory<T> values) where T : unmanaged => new Column<T>(values);

        /// <summary>
        /// Reads a column of an engine's own vectors as points. They must hold floats and nothing else.
        /// </summary>
        public static unsafe PointParameter AsFloatPoints<T>(this Column<T> vectors) where T : unmanaged =>
            sizeof(T) % sizeof(float) != 0
                ? throw Require.Invalid($"vectors: a {typeof(T).Name} is not made of floats")
                : new PointParameter(Value.Each(new View(
                    Require.NotNull(vectors, nameof(vectors)), new Layout(FieldType.F32, sizeof(T) / sizeof(float)))));

        private sealed class View : Column
        {
            private readonly Column _column;

            internal View(Column column, Layout layout) : base(layout) => _column = column;

            internal override int Count => _column.Count;

            internal override MemoryHandle Pin() => _column.Pin();
        }
    }
}
