/** java Jni.java MODULE: reaches OpenCL through a JNI library. */
public class Jni {
    private static native int run();

    public static void main(String[] args) {
        System.load(args[0]);
        System.exit(run());
    }
}
