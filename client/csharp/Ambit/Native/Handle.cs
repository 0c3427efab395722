using System;
using System.Runtime.InteropServices;

namespace Ambit.Native
{
    // Owns one of the library's handles, which is not freed while any call has a lease on it.
    internal sealed class Handle : SafeHandle
    {
        private readonly string _owner;
        private volatile bool _disposed;

        internal Handle(IntPtr pointer, Action<IntPtr> free, string owner) : base(IntPtr.Zero, ownsHandle: true)
        {
            Free = free;
            _owner = owner;
            SetHandle(pointer);
        }

        // May run on the finalizer's thread.
        internal Action<IntPtr> Free { get; set; }

        // Set even while a lease keeps the handle open.
        internal bool IsDisposed => _disposed;

        public override bool IsInvalid => handle == IntPtr.Zero;

        internal void CheckNotDisposed()
        {
            if (_disposed) throw new ObjectDisposedException(_owner);
        }

        internal Lease Lease()
        {
            CheckNotDisposed();
            bool added = false;
            DangerousAddRef(ref added);
            return new Lease(this);
        }

        protected override void Dispose(bool disposing)
        {
            _disposed = true;
            base.Dispose(disposing);
        }

        protected override bool ReleaseHandle()
        {
            Free(handle);
            return true;
        }
    }

    internal readonly struct Lease : IDisposable
    {
        private readonly Handle _handle;

        internal Lease(Handle handle) => _handle = handle;

        public static implicit operator IntPtr(Lease lease) => lease._handle.DangerousGetHandle();

        public void Dispose() => _handle.DangerousRelease();
    }
}
