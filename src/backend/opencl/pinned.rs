//! Host memory that the device copies to and from by itself, while the host does something else.
//!
//! The driver is given no other host memory to use after a call returns, and this memory is neither lent
//! out nor freed during a copy. That holds whatever fails or panics.

use std::mem::ManuallyDrop;
use std::ops::Range;

use bytemuck::Pod;
use ocl::core::{self, Event, MapFlags, Mem, MemFlags, MemMap};

use super::driver::{Buffer, Context, NO_EVENT, NO_WAIT, Queue};
use crate::backend::error::Result;

/// A buffer in host memory, which stays mapped for as long as it lives.
pub(super) struct Pinned {
    queue: Queue,
    memory: ManuallyDrop<Mem>,
    map: MemMap<u8>,
    bytes: usize,
    /// The copy that may still be using the memory, and its queue.
    copy: Option<(Queue, Event)>,
}

impl Pinned {
    /// Room for at least `bytes`, rounded up to a power of two. `queue` maps and unmaps it.
    pub(super) fn new(context: &Context, queue: &Queue, bytes: usize) -> Result<Self> {
        let bytes = bytes.max(size_of::<f64>()).next_power_of_two();
        let memory = context.allocate(MemFlags::ALLOC_HOST_PTR, bytes)?;
        let access = MapFlags::READ | MapFlags::WRITE;
        let mut mapped = Event::null();
        // SAFETY: the map is used only once its event has ended, and nothing else maps this buffer or hands it to a kernel.
        let mut map = unsafe {
            core::enqueue_map_buffer::<u8, _, _, _>(
                &queue.0,
                &memory,
                false,
                access,
                0,
                bytes,
                NO_WAIT,
                Some(&mut mapped),
            )
        }?;
        queue.wait_for(&mapped)?;
        // SAFETY: that many bytes are mapped. The driver leaves them uninitialised, and no slice may be.
        unsafe { map.as_mut_ptr().write_bytes(0, bytes) };
        Ok(Self { queue: queue.clone(), memory: ManuallyDrop::new(memory), map, bytes, copy: None })
    }

    /// Makes room for `bytes`. Growing loses the contents.
    pub(super) fn reserve(&mut self, context: &Context, bytes: usize) -> Result<()> {
        if bytes > self.bytes {
            *self = Self::new(context, &self.queue, bytes)?;
        }
        Ok(())
    }

    /// The first `length` values, once the last copy has ended.
    pub(super) fn values<T: Pod>(&mut self, length: usize) -> Result<&mut [T]> {
        self.settle()?;
        // SAFETY: that many bytes are mapped, no copy is using them, and none can start during the borrow.
        let bytes = unsafe { self.map.as_slice_mut(self.bytes) };
        Ok(bytemuck::cast_slice_mut(&mut bytes[..length * size_of::<T>()]))
    }

    /// Queues a copy of the first bytes here to `place` in `buffer`, and gives the event of its end.
    pub(super) fn send(&mut self, queue: &Queue, buffer: &Buffer, place: Range<usize>) -> Result<&Event> {
        let mut copy = Event::null();
        let values = self.values::<u8>(place.len())?;
        // SAFETY: the event is kept, and every later use of the memory waits for it.
        unsafe {
            core::enqueue_write_buffer(
                &queue.0,
                &buffer.memory,
                false,
                place.start,
                values,
                NO_WAIT,
                Some(&mut copy),
            )
        }?;
        Ok(&self.copy.insert((queue.clone(), copy)).1)
    }

    /// Queues a copy of the first `bytes` of `buffer` to here.
    pub(super) fn fetch(&mut self, queue: &Queue, buffer: &Buffer, bytes: usize) -> Result<()> {
        let mut copy = Event::null();
        let values = self.values::<u8>(bytes)?;
        // SAFETY: the event is kept, and every later use of the memory waits for it.
        unsafe {
            core::enqueue_read_buffer(&queue.0, &buffer.memory, false, 0, values, NO_WAIT, Some(&mut copy))
        }?;
        self.copy = Some((queue.clone(), copy));
        Ok(())
    }

    fn settle(&mut self) -> Result<()> {
        if let Some((queue, copy)) = &self.copy {
            queue.wait_for(copy)?;
            self.copy = None;
        }
        Ok(())
    }
}

impl Drop for Pinned {
    /// Leaks the memory if the driver won't confirm that it has finished with it.
    fn drop(&mut self) {
        if self.settle().is_ok() {
            core::enqueue_unmap_mem_object(&self.queue.0, &*self.memory, &self.map, NO_WAIT, NO_EVENT).ok();
            // SAFETY: the field is never used again.
            unsafe { ManuallyDrop::drop(&mut self.memory) };
        }
    }
}
