//! A Vulkan driver that passes everything on to lavapipe, and loses the device once the file `$LOSE_AFTER` exists.
//! `$LOSE_IN` says which calls then fail: those that `wait`, or those that `submit`. The tests build it with rustc.

use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

type Lookup = unsafe extern "C" fn(usize, *const c_char) -> usize;
type Call = unsafe extern "C" fn(usize, usize, usize, usize, usize) -> i32;

const DEVICE_LOST: i32 = -4;
static DEVICE_LOOKUP: AtomicUsize = AtomicUsize::new(0);
static WAIT: AtomicUsize = AtomicUsize::new(0);
static SUBMIT: AtomicUsize = AtomicUsize::new(0);

unsafe extern "C" {
    fn dlopen(name: *const c_char, flags: i32) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> usize;
}

fn lavapipe(name: &CStr) -> usize {
    unsafe { dlsym(dlopen(c"libvulkan_lvp.so".as_ptr(), 2), name.as_ptr()) }
}

fn call(kind: &str, real: &AtomicUsize, [a, b, c, d]: [usize; 4]) -> i32 {
    let is_lost = std::env::var("LOSE_AFTER").is_ok_and(|path| std::path::Path::new(&path).exists());
    if is_lost && std::env::var("LOSE_IN").is_ok_and(|own| own == kind) {
        return DEVICE_LOST;
    }
    unsafe { std::mem::transmute::<usize, Call>(real.load(SeqCst))(a, b, c, d, 0) }
}

extern "C" fn wait(a: usize, b: usize, c: usize) -> i32 {
    call("wait", &WAIT, [a, b, c, 0])
}

extern "C" fn submit(a: usize, b: usize, c: usize, d: usize) -> i32 {
    call("submit", &SUBMIT, [a, b, c, d])
}

unsafe fn look_up(lookup: usize, handle: usize, name: *const c_char) -> usize {
    let found = unsafe { std::mem::transmute::<usize, Lookup>(lookup)(handle, name) };
    let (real, ours) = match unsafe { CStr::from_ptr(name) }.to_bytes() {
        _ if found == 0 => return 0,
        b"vkGetDeviceProcAddr" => (&DEVICE_LOOKUP, look_up_in_device as *const ()),
        b"vkWaitSemaphores" | b"vkWaitSemaphoresKHR" => (&WAIT, wait as *const ()),
        b"vkQueueSubmit" => (&SUBMIT, submit as *const ()),
        _ => return found,
    };
    real.store(found, SeqCst);
    ours as usize
}

unsafe extern "C" fn look_up_in_device(device: usize, name: *const c_char) -> usize {
    unsafe { look_up(DEVICE_LOOKUP.load(SeqCst), device, name) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vk_icdGetInstanceProcAddr(instance: usize, name: *const c_char) -> usize {
    unsafe { look_up(lavapipe(c"vk_icdGetInstanceProcAddr"), instance, name) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vk_icdNegotiateLoaderICDInterfaceVersion(version: usize) -> i32 {
    let real = lavapipe(c"vk_icdNegotiateLoaderICDInterfaceVersion");
    unsafe { std::mem::transmute::<usize, Call>(real)(version, 0, 0, 0, 0) }
}
