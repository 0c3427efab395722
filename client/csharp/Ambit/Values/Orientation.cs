using System;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Ambit
{
    /// <summary>
    /// A quaternion of doubles, of any length but 0. Only worlds of 2 and 3 dimensions have orientations, and in 2
    /// each must be a turn about z. Libraries disagree on the order of the four values, so none is assumed.
    /// </summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Orientation
    {
        private const double HeadingMark = 1.0 / (1L << 50) / (1L << 50);

        private Orientation(double w, double x, double y, double z)
        {
            W = w;
            X = x;
            Y = y;
            Z = z;
        }

        /// <summary>Unturned.</summary>
        public static Orientation Identity => FromWxyz(1, 0, 0, 0);

        /// <summary>The real part.</summary>
        public double W { get; }
        /// <summary>The part along x.</summary>
        public double X { get; }
        /// <summary>The part along y.</summary>
        public double Y { get; }
        /// <summary>The part along z.</summary>
        public double Z { get; }

        /// <summary>Copies the values.</summary>
        public static implicit operator Orientation(Quaternion q) => FromWxyz(q.W, q.X, q.Y, q.Z);

        /// <summary>From the real part first.</summary>
        public static Orientation FromWxyz(double w, double x, double y, double z) => new Orientation(w, x, y, z);

        /// <summary>From the real part last, as in Unity and Godot.</summary>
        public static Orientation FromXyzw(double x, double y, double z, double w) => FromWxyz(w, x, y, z);

        /// <summary>
        /// A turn about the up of whichever world is given it, to the left of unturned. Its own values are those of a
        /// turn about z, with the mark in x and y by which the server knows a heading.
        /// </summary>
        public static Orientation FromHeading(double radians) =>
            FromWxyz(Math.Cos(radians / 2), HeadingMark, HeadingMark, Math.Sin(radians / 2));

        /// <summary>The four values, named.</summary>
        public override string ToString() => $"(w: {W}, x: {X}, y: {Y}, z: {Z})";
    }
}
