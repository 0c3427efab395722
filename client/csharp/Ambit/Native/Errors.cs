using System;
using System.Runtime.InteropServices;

namespace Ambit.Native
{
    // One of these follows every call of the library that returns a StatusCode.
    internal static unsafe class Errors
    {
        // The message belongs to the thread, so this must come straight after the call.
        internal static AmbitException? ToError(this StatusCode code) =>
            code == StatusCode.Ok ? null
                : new AmbitException(code, Marshal.PtrToStringUTF8((IntPtr)C.ambit_last_error()));

        internal static void Check(this StatusCode code)
        {
            if (code != StatusCode.Ok) throw code.ToError()!;
        }
    }
}
