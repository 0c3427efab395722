using System;

namespace Ambit
{
    internal static class Require
    {
        internal static T NotNull<T>(T? value, string parameter) where T : class =>
            value ?? throw new ArgumentNullException(parameter);

        internal static void Index(int index, int count, string parameter)
        {
            if ((uint)index >= (uint)count)
            {
                throw new ArgumentOutOfRangeException(parameter, index, $"There are {count}.");
            }
        }

        internal static AmbitException Invalid(string message) =>
            new AmbitException(StatusCode.InvalidArgument, message);
    }
}
