using System;
using System.Collections.Generic;
using Ambit.Native;

namespace Ambit
{
    /// <summary>
    /// A test on an entity, written as the question reads: <c>Sphere(eye, 30) &amp; !Sphere(smoke, 8)</c>. It is
    /// immutable and needs no disposing. Its numbers are checked by the call that asks or watches with it.
    /// </summary>
    public partial class Region
    {
        // Well above what a server takes. It stops a region that holds itself twice, again and again, from
        // taking for ever to hand over.
        private const int MaxParts = 16384;

        private readonly int _parts = 1;

        private protected Region(RegionKind kind, params Setting[] settings)
        {
            Kind = kind;
            Settings = settings;
            object? operand = settings.Find(Key.Operand)?.Source;
            Region[] operands = operand is Region one ? new[] { one } : operand as Region[] ?? Array.Empty<Region>();
            foreach (Region part in operands)
            {
                _parts += part._parts;
                if (_parts > MaxParts) throw Require.Invalid($"region: has more than {MaxParts} parts");
            }
        }

        /// <summary>Selects every entity.</summary>
        public static Region Everything { get; } = new Region(RegionKind.Everything);
        /// <summary>Selects none.</summary>
        public static Region Nothing { get; } = new Region(RegionKind.Nothing);
        /// <summary>The anchor's group. It selects nothing if the anchor has none.</summary>
        public static Region SameGroup { get; } = new Region(RegionKind.SameGroup);
        /// <summary>Those who share the anchor's phase: theirs is equal, or either is 0.</summary>
        public static Region SamePhase { get; } = new Region(RegionKind.SamePhase);
        /// <summary>Those whose phase equals the anchor's.</summary>
        public static Region SameExactPhase { get; } = new Region(RegionKind.SameExactPhase);
        /// <summary>Everything. It lets its branch of an anchored region see beyond the anchor's phase.</summary>
        public static Region AnyPhase { get; } = new Region(RegionKind.AnyPhase);
        /// <summary>
        /// Those who share the anchor's phase, and are within its sight or their own visible range. That range shrinks
        /// by their concealment less the anchor's detection, if that is above 0.
        /// </summary>
        public static Region Visible { get; } = new Region(RegionKind.Visible);
        /// <summary>As <see cref="Visible"/>, measured on the ground axes alone.</summary>
        public static Region VisibleOnGround { get; } = new Region(RegionKind.Visible, (Key.OnGround, true));

        internal RegionKind Kind { get; }
        internal Setting[] Settings { get; }

        /// <summary>Those in both.</summary>
        public static Region operator &(Region a, Region b) => AllOf(a, b);
        /// <summary>Those in either.</summary>
        public static Region operator |(Region a, Region b) => AnyOf(a, b);
        /// <summary>Those not in it.</summary>
        public static Region operator !(Region region) => new Region(RegionKind.Not, Operand(region));

        /// <summary>Those in every region.</summary>
        public static Region AllOf(params Region[] regions) => Join(RegionKind.And, regions) ?? Everything;

        /// <summary>Those in at least one.</summary>
        public static Region AnyOf(params Region[] regions) => Join(RegionKind.Or, regions) ?? Nothing;

        /// <summary>Those with at least one bit of the mask.</summary>
        public static Region AnyTag(IntegerParameter mask) => new Region(RegionKind.AnyTag, (Key.Tags, mask.Value));

        /// <summary>Those with every bit of the mask.</summary>
        public static Region AllTags(IntegerParameter mask) => new Region(RegionKind.AllTags, (Key.Tags, mask.Value));

        /// <summary>Those who have one of the anchor's tags within the mask, as its tags are now.</summary>
        public static Region SharesTag(IntegerParameter mask) =>
            new Region(RegionKind.SharesTag, (Key.Tags, mask.Value));

        /// <summary>Those in a party or a team.</summary>
        public static Region InGroup(IntegerParameter group) =>
            new Region(RegionKind.InGroup, (Key.Group, group.Value));

        /// <summary>Those who share a phase: theirs is equal, or either is 0.</summary>
        public static Region InPhase(IntegerParameter phase) =>
            new Region(RegionKind.InPhase, (Key.Phase, phase.Value));

        /// <summary>Only those whose phase is equal, so that 0 is a phase like any other.</summary>
        public static Region InExactPhase(IntegerParameter phase) =>
            new Region(RegionKind.InExactPhase, (Key.Phase, phase.Value));

        /// <summary>Those with these ids, which are read at each asking. Repeats and unknown ids are ignored.</summary>
        public static Region OneOf(ReadOnlyMemory<ulong> ids) =>
            new Region(RegionKind.OneOf, (Key.Id, Value.Shared(ids)));

        /// <summary>The same with a list for each question: the lists end to end, and the length of each.</summary>
        public static Region OneOf(ReadOnlyMemory<ulong> ids, ReadOnlyMemory<int> counts) =>
            new Region(RegionKind.OneOf, (Key.Id, Value.Shared(ids)), (Key.Count, Value.Shared(counts)));

        /// <summary>Those visible from any of the viewers, who are included: fog of war. It does not nest.</summary>
        /// <param name="viewers">Who is looking.</param>
        /// <param name="lines">If given, each viewer also needs its own line unblocked.</param>
        /// <param name="onGround">Measures on the ground axes alone.</param>
        /// <param name="sharesTag">
        /// If given, a viewer sees only itself, and those who have one of its own tags within this mask.
        /// </param>
        public static Region SeenBy(
            Region viewers, UnblockedRegion? lines = null, bool onGround = false, IntegerParameter? sharesTag = null)
        {
            Setting[] rules = SightRules(lines, onGround).With(Key.Operand, Operand(viewers).Value);
            if (sharesTag is IntegerParameter mask) rules = rules.With(Key.SharesTag, mask.Value);
            return new Region(RegionKind.SeenBy, rules);
        }

        /// <summary>
        /// A region as text, such as <c>"sphere(0,0,0; 30) and not any_tag(4)"</c>. Only the server parses it, so a
        /// mistake in it is the error of its query or its watch, which fails alone.
        /// </summary>
        public static Region Expression(string text) =>
            new Region(RegionKind.Expression, (Key.Expression, Value.Of(text, nameof(text))));

        /// <summary>In a watch, gives this region's shapes a leave margin of their own. The innermost counts.</summary>
        public Region WithMargin(RealParameter margin) =>
            new Region(RegionKind.Margin, Operand(this), (Key.Margin, margin.Value));

        private protected static Setting Operand(Region region) => (Key.Operand, Value.Of(region, nameof(region)));

        // A long chain of one operator stays shallow.
        private static Region? Join(RegionKind kind, Region[] regions)
        {
            var operands = new List<Region>();
            foreach (Region region in Require.NotNull(regions, nameof(regions)))
            {
                if (Require.NotNull(region, nameof(regions)).Kind == kind)
                {
                    operands.AddRange((Region[])region.Settings[0].Value.Source!);
                }
                else
                {
                    operands.Add(region);
                }
            }
            return operands.Count == 0 ? null : new Region(kind, (Key.Operand, new Value(operands.ToArray())));
        }
    }
}
