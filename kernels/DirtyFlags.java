import com.sun.jna.Function;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import java.util.List;

/**
 * A tiny runtime that copies an array only when its dirty flag says so, and a program that warms a plate with it.
 *
 * <p>java -cp /usr/share/java/jna.jar DirtyFlags.java [--always-copy] [--forget-upload] [--forget-read-back]
 */
public final class DirtyFlags {
    private static final int CELLS = 4096;
    private static final long BYTES = 4L * CELLS;
    private static final long ALL_DEVICES = 0xFFFFFFFFL;
    private static final String SOURCE = "kernel void warm(global const int *heat, global int *plate) {\n"
            + "    plate[get_global_id(0)] += heat[get_global_id(0)];\n"
            + "}\n";
    private static final NativeLibrary OPENCL = NativeLibrary.getInstance("OpenCL");

    private final List<String> flags;
    private final Pointer context;
    private final Pointer queue;
    private final Pointer kernel;

    /** An array that lies both on the host and on the device. */
    private final class Array {
        private final Memory host = new Memory(BYTES);
        private final Pointer device = cl("clCreateBuffer").invokePointer(of(context, 0L, BYTES, null, null));
        private boolean hostDirty = true;
        private boolean deviceDirty;

        Array() {
            host.clear();
        }

        void fill(int from, int to, int value) {
            for (int i = from; i < to; i++) {
                host.setInt(4L * i, value);
            }
            hostDirty |= !flags.contains("--forget-upload");
        }

        int get(int index) {
            if (deviceDirty) {
                check(cl("clEnqueueReadBuffer").invokeInt(of(queue, device, 1, 0L, BYTES, host, 0, null, null)));
            }
            deviceDirty = false;
            return host.getInt(4L * index);
        }

        void bind(int index) {
            if (hostDirty || flags.contains("--always-copy")) {
                check(cl("clEnqueueWriteBuffer").invokeInt(of(queue, device, 1, 0L, BYTES, host, 0, null, null)));
            }
            hostDirty = false;
            long size = Native.POINTER_SIZE;
            check(cl("clSetKernelArg").invokeInt(of(kernel, index, size, new PointerByReference(device))));
        }
    }

    private DirtyFlags(List<String> given) {
        flags = given;
        PointerByReference platform = new PointerByReference();
        PointerByReference device = new PointerByReference();
        check(cl("clGetPlatformIDs").invokeInt(of(1, platform, null)));
        check(cl("clGetDeviceIDs").invokeInt(of(platform.getValue(), ALL_DEVICES, 1, device, null)));
        context = cl("clCreateContext").invokePointer(of(null, 1, device, null, null, null));
        queue = cl("clCreateCommandQueue").invokePointer(of(context, device.getValue(), 0L, null));
        Pointer program = cl("clCreateProgramWithSource").invokePointer(of(context, 1, new String[] {SOURCE}, null, null));
        check(cl("clBuildProgram").invokeInt(of(program, 0, null, "", null, null)));
        kernel = cl("clCreateKernel").invokePointer(of(program, "warm", null));
    }

    private static Function cl(String name) {
        return OPENCL.getFunction(name);
    }

    private static Object[] of(Object... arguments) {
        return arguments;
    }

    private static void check(int status) {
        if (status != 0) {
            throw new IllegalStateException("OpenCL error " + status);
        }
    }

    private void warm(Array heat, Array plate) {
        heat.bind(0);
        plate.bind(1);
        long[] items = {CELLS};
        check(cl("clEnqueueNDRangeKernel").invokeInt(of(queue, kernel, 1, null, items, null, 0, null, null)));
        check(cl("clFinish").invokeInt(of(queue)));
        plate.deviceDirty = !flags.contains("--forget-read-back");
        if (flags.contains("--always-copy")) {
            plate.get(0);
        }
    }

    public static void main(String[] arguments) {
        DirtyFlags runtime = new DirtyFlags(List.of(arguments));
        Array heat = runtime.new Array();
        Array plate = runtime.new Array();
        for (int step = 0; step < 4; step++) {
            if (step == 2) {
                heat.fill(100, 180, 9);
            }
            runtime.warm(heat, plate);
        }
        System.out.println(plate.get(100) == 18 ? "right" : "wrong");
    }
}
