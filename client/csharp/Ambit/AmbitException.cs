using System;

namespace Ambit
{
    /// <summary>A bad value or a failed call. If the server refused it, the message is the server's.</summary>
    public sealed class AmbitException : Exception
    {
        /// <summary>Makes one, as a game's own test might.</summary>
        public AmbitException(StatusCode code, string message) : base(message) => Code = code;

        /// <summary>What kind of failure it is.</summary>
        public StatusCode Code { get; }
    }
}
