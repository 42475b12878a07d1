//! Opens the system's OpenCL library on first use.
//!
//! This file defines the entry points that `ocl` links to (see `build.rs`), and forwards each call.
//! A machine with no library, or with no driver, has no platforms.

#![allow(non_snake_case, clippy::too_many_arguments, reason = "OpenCL fixes these signatures")]

use std::ffi::c_char;
use std::sync::LazyLock;

use libloading::Library;
use ocl::ffi::*;
use parking_lot::Mutex;

const LIBRARY_NAMES: &[&str] =
    if cfg!(windows) { &["OpenCL.dll"] } else { &["libOpenCL.so.1", "libOpenCL.so"] };

static LIBRARY: LazyLock<Option<Library>> = LazyLock::new(|| {
    // SAFETY: these are the names of the standard ICD loader, whose initialisers ask nothing of us.
    LIBRARY_NAMES.iter().find_map(|name| unsafe { Library::new(*name) }.ok())
});

/// Calls the library's function of this name, or gives `None` if there is none.
macro_rules! call {
    ($name:ident($($argument:ident: $type:ty),*) -> $result:ty) => {{
        type Function = unsafe extern "system" fn($($type),*) -> $result;
        const _: Function = ocl::ffi::$name;
        static FUNCTION: LazyLock<Option<Function>> = LazyLock::new(|| {
            // SAFETY: the constant above proves the signature, and the library is never unloaded.
            unsafe { LIBRARY.as_ref()?.get(stringify!($name).as_bytes()) }.ok().map(|symbol| *symbol)
        });
        #[cfg(test)]
        let function = FUNCTION.filter(|_| super::spy::allows(stringify!($name)));
        #[cfg(not(test))]
        let function = *FUNCTION;
        // SAFETY: our caller keeps this function's contract, and the arguments are passed unchanged.
        function.map(|function| unsafe { function($($argument),*) })
    }};
}

/// Reports a missing driver as an empty list. Given the error, `ocl` would retry for ten seconds.
#[unsafe(no_mangle)]
unsafe extern "system" fn clGetPlatformIDs(
    room: cl_uint,
    ids: *mut cl_platform_id,
    count: *mut cl_uint,
) -> cl_int {
    /// The first call starts the drivers, and not every ICD loader lets two threads do that.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    match call!(clGetPlatformIDs(room: cl_uint, ids: *mut cl_platform_id, count: *mut cl_uint) -> cl_int) {
        None | Some(CL_PLATFORM_NOT_FOUND_KHR) => {
            // SAFETY: the caller passes null or a place for the count.
            if let Some(count) = unsafe { count.as_mut() } {
                *count = 0;
            }
            CL_SUCCESS
        }
        Some(status) => status,
    }
}

/// What a call returns when the library lacks its function.
trait Failure {
    const FAILURE: Self;
}

impl Failure for cl_int {
    const FAILURE: Self = CL_INVALID_OPERATION;
}

impl Failure for *mut c_void {
    const FAILURE: Self = std::ptr::null_mut();
}

macro_rules! forward {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $name($($argument: $type),*) -> $result {
            call!($name($($argument: $type),*) -> $result).unwrap_or(Failure::FAILURE)
        }
    )*};
}

forward! {
    fn clGetPlatformInfo(platform: cl_platform_id, name: cl_platform_info, size: size_t, value: *mut c_void,
        size_out: *mut size_t) -> cl_int;
    fn clGetDeviceIDs(platform: cl_platform_id, device_type: cl_device_type, num_entries: cl_uint,
        devices: *mut cl_device_id, num_devices: *mut cl_uint) -> cl_int;
    fn clGetDeviceInfo(device: cl_device_id, name: cl_device_info, size: size_t, value: *mut c_void,
        size_out: *mut size_t) -> cl_int;
    fn clCreateContext(properties: *const cl_context_properties, num_devices: cl_uint,
        devices: *const cl_device_id, notify: Option<extern "C" fn(*const c_char, *const c_void, size_t,
        *mut c_void)>, data: *mut c_void, status: *mut cl_int) -> cl_context;
    fn clRetainContext(context: cl_context) -> cl_int;
    fn clGetContextInfo(context: cl_context, name: cl_context_info, size: size_t, value: *mut c_void,
        size_out: *mut size_t) -> cl_int;
    fn clCreateCommandQueue(context: cl_context, device: cl_device_id,
        properties: cl_command_queue_properties, status: *mut cl_int) -> cl_command_queue;
    fn clRetainCommandQueue(queue: cl_command_queue) -> cl_int;
    fn clGetCommandQueueInfo(queue: cl_command_queue, name: cl_command_queue_info, size: size_t,
        value: *mut c_void, size_out: *mut size_t) -> cl_int;
    fn clCreateBuffer(context: cl_context, flags: cl_mem_flags, size: size_t, host_ptr: *mut c_void,
        status: *mut cl_int) -> cl_mem;
    fn clRetainMemObject(memobj: cl_mem) -> cl_int;
    fn clCreateProgramWithSource(context: cl_context, count: cl_uint, strings: *const *const c_char,
        lengths: *const size_t, status: *mut cl_int) -> cl_program;
    fn clCreateProgramWithBinary(context: cl_context, num_devices: cl_uint, devices: *const cl_device_id,
        lengths: *const size_t, binaries: *const *const u8, statuses: *mut cl_int,
        status: *mut cl_int) -> cl_program;
    fn clRetainProgram(program: cl_program) -> cl_int;
    fn clBuildProgram(program: cl_program, num_devices: cl_uint, device_list: *const cl_device_id,
        options: *const c_char, notify: Option<extern "C" fn(cl_program, *mut c_void)>,
        data: *mut c_void) -> cl_int;
    fn clGetProgramInfo(program: cl_program, name: cl_program_info, size: size_t, value: *mut c_void,
        size_out: *mut size_t) -> cl_int;
    fn clGetProgramBuildInfo(program: cl_program, device: cl_device_id, name: cl_program_build_info,
        size: size_t, value: *mut c_void, size_out: *mut size_t) -> cl_int;
    fn clCreateKernel(program: cl_program, kernel_name: *const c_char, status: *mut cl_int) -> cl_kernel;
    fn clSetKernelArg(kernel: cl_kernel, arg_index: cl_uint, arg_size: size_t,
        arg_value: *const c_void) -> cl_int;
    fn clGetKernelInfo(kernel: cl_kernel, name: cl_kernel_info, size: size_t, value: *mut c_void,
        size_out: *mut size_t) -> cl_int;
    fn clGetKernelWorkGroupInfo(kernel: cl_kernel, device: cl_device_id, name: cl_kernel_work_group_info, size: size_t,
        value: *mut c_void, size_out: *mut size_t) -> cl_int;
    fn clWaitForEvents(count: cl_uint, events: *const cl_event) -> cl_int;
    fn clGetEventInfo(event: cl_event, name: cl_event_info, size: size_t, value: *mut c_void,
        size_out: *mut size_t) -> cl_int;
    fn clFlush(queue: cl_command_queue) -> cl_int;
    fn clEnqueueReadBuffer(queue: cl_command_queue, buffer: cl_mem, blocking: cl_bool, offset: size_t,
        cb: size_t, ptr: *mut c_void, wait_count: cl_uint, waits: *const cl_event,
        event: *mut cl_event) -> cl_int;
    fn clEnqueueWriteBuffer(queue: cl_command_queue, buffer: cl_mem, blocking: cl_bool, offset: size_t,
        cb: size_t, ptr: *const c_void, wait_count: cl_uint, waits: *const cl_event,
        event: *mut cl_event) -> cl_int;
    fn clEnqueueCopyBuffer(queue: cl_command_queue, from: cl_mem, to: cl_mem, from_offset: size_t,
        to_offset: size_t, cb: size_t, wait_count: cl_uint, waits: *const cl_event,
        event: *mut cl_event) -> cl_int;
    fn clEnqueueMapBuffer(queue: cl_command_queue, buffer: cl_mem, blocking: cl_bool, flags: cl_map_flags,
        offset: size_t, size: size_t, wait_count: cl_uint, waits: *const cl_event, event: *mut cl_event,
        status: *mut cl_int) -> *mut c_void;
    fn clEnqueueUnmapMemObject(queue: cl_command_queue, buffer: cl_mem, ptr: *mut c_void,
        wait_count: cl_uint, waits: *const cl_event, event: *mut cl_event) -> cl_int;
    fn clEnqueueMarkerWithWaitList(queue: cl_command_queue, wait_count: cl_uint, waits: *const cl_event,
        event: *mut cl_event) -> cl_int;
    fn clEnqueueBarrierWithWaitList(queue: cl_command_queue, wait_count: cl_uint, waits: *const cl_event,
        event: *mut cl_event) -> cl_int;
    fn clEnqueueNDRangeKernel(queue: cl_command_queue, kernel: cl_kernel, work_dim: cl_uint,
        global_work_offset: *const size_t, global_work_dims: *const size_t, local_work_dims: *const size_t,
        wait_count: cl_uint, waits: *const cl_event, event: *mut cl_event) -> cl_int;
}

/// Forwards a release and reports success. A lost device may refuse one, and `ocl` would then panic.
macro_rules! release {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $name(object: *mut c_void) -> cl_int {
            call!($name(object: *mut c_void) -> cl_int);
            CL_SUCCESS
        }
    )*};
}

release! {
    clReleaseContext clReleaseCommandQueue clReleaseMemObject clReleaseProgram clReleaseKernel clReleaseEvent
}

/// Defines what `ocl` mentions and this backend never calls, since some linkers want every symbol.
macro_rules! never_called {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "system" fn $name() {
            unreachable!("to call {}, move it to `forward!`", stringify!($name));
        }
    )*};
}

never_called! {
    clFinish clRetainDevice clReleaseDevice clCreateContextFromType clCreateSubBuffer clCreateImage
    clGetSupportedImageFormats clGetMemObjectInfo clGetImageInfo clCreateSampler clRetainSampler
    clReleaseSampler clGetSamplerInfo clCompileProgram clLinkProgram clRetainKernel clGetKernelArgInfo
    clCreateUserEvent clRetainEvent clSetUserEventStatus
    clSetEventCallback clGetEventProfilingInfo clEnqueueReadBufferRect clEnqueueWriteBufferRect
    clEnqueueFillBuffer clEnqueueCopyBufferRect clEnqueueReadImage clEnqueueWriteImage
    clEnqueueFillImage clEnqueueCopyImage clEnqueueCopyImageToBuffer clEnqueueCopyBufferToImage
    clEnqueueMapImage clEnqueueMigrateMemObjects clEnqueueTask clGetExtensionFunctionAddressForPlatform
    clCreateFromGLBuffer clCreateFromGLTexture clCreateFromGLRenderbuffer clEnqueueAcquireGLObjects
    clEnqueueReleaseGLObjects clCreateFromGLTexture2D clCreateFromGLTexture3D
}
