//! Error codes, their texts, and each thread's last error.

use std::cell::Cell;
use std::ffi::CStr;
use std::fmt::Arguments;
use std::io::{Write, stderr};

use cuda_types::*;

thread_local! {
    static LAST: Cell<CUresult> = const { Cell::new(CUDA_SUCCESS) };
}

/// Keeps a call's failure for `cudaGetLastError`.
pub fn note(code: CUresult) -> CUresult {
    if code != CUDA_ERROR_NOT_READY {
        LAST.set(code);
    }
    code
}

/// For the few failures that the driver never sees, and so can't log.
pub fn tell(message: Arguments) {
    _ = writeln!(stderr(), "vkcuda: {message}");
}

#[unsafe(no_mangle)]
extern "system" fn cudaGetLastError() -> CUresult {
    LAST.replace(CUDA_SUCCESS)
}

#[unsafe(no_mangle)]
extern "system" fn cudaPeekAtLastError() -> CUresult {
    LAST.get()
}

/// Programs compare with this text, which the API reference specifies.
const UNKNOWN_CODE: &CStr = c"unrecognized error code";

#[unsafe(no_mangle)]
extern "system" fn cudaGetErrorName(code: CUresult) -> *const c_char {
    let shared = SHARED.iter().find(|entry| entry.0 == code.0).map(|entry| entry.1);
    own(code).map(|(name, _)| name).or(shared).unwrap_or(UNKNOWN_CODE).as_ptr()
}

#[unsafe(no_mangle)]
extern "system" fn cudaGetErrorString(code: CUresult) -> *const c_char {
    own(code).map(|(_, description)| description).or(code.description()).unwrap_or(UNKNOWN_CODE).as_ptr()
}

macro_rules! own_codes {
    ($($($constant:ident:)? ($code:literal, $name:literal, $description:literal),)*) => {
        $($(
            #[allow(dead_code, reason = "not every version returns each")]
            pub const $constant: CUresult = CUresult($code);
        )?)*

        /// The name and description of a code that the driver doesn't have.
        fn own(code: CUresult) -> Option<(&'static CStr, &'static CStr)> {
            match code.0 {
                $($code => Some(($name, $description)),)*
                _ => None,
            }
        }
    };
}

own_codes! {
    INVALID_CONFIGURATION:
        (9, c"cudaErrorInvalidConfiguration", c"the device can't run a grid or block of that size"),
    INVALID_PITCH: (12, c"cudaErrorInvalidPitchValue", c"a pitch is smaller than its row, or too large"),
    INVALID_SYMBOL: (13, c"cudaErrorInvalidSymbol", c"the address is not that of a device variable"),
    (16, c"cudaErrorInvalidHostPointer", c"the pointer is not to host memory"),
    (17, c"cudaErrorInvalidDevicePointer", c"the pointer is not to device memory"),
    INVALID_TEXTURE: (18, c"cudaErrorInvalidTexture", c"the address is not that of a texture reference"),
    INVALID_TEXTURE_BINDING: (19, c"cudaErrorInvalidTextureBinding", c"the texture is not bound"),
    INVALID_CHANNELS: (20, c"cudaErrorInvalidChannelDescriptor", c"no format has those channels"),
    INVALID_DIRECTION: (21, c"cudaErrorInvalidMemcpyDirection", c"the copy can't go in that direction"),
    (22, c"cudaErrorAddressOfConstant", c"a constant has no address"),
    (23, c"cudaErrorTextureFetchFailed", c"a texture could not be read"),
    (24, c"cudaErrorTextureNotBound", c"a texture was read before it was bound"),
    (25, c"cudaErrorSynchronizationError", c"the wait is not allowed"),
    INVALID_FILTER:
        (26, c"cudaErrorInvalidFilterSetting", c"only texels that are read as floats can be filtered"),
    INVALID_NORMALISATION:
        (27, c"cudaErrorInvalidNormSetting", c"only 8- and 16-bit integers can be read as normalised floats"),
    (28, c"cudaErrorMixedDeviceExecution", c"emulated and real kernels were mixed"),
    (31, c"cudaErrorNotYetImplemented", c"the call is not implemented"),
    (32, c"cudaErrorMemoryValueTooLarge", c"the pointer needs more than 32 bits"),
    INSUFFICIENT_DRIVER:
        (35, c"cudaErrorInsufficientDriver", c"no driver was found that is new enough for this runtime"),
    INVALID_SURFACE: (37, c"cudaErrorInvalidSurface", c"the address is not that of a surface reference"),
    (43, c"cudaErrorDuplicateVariableName", c"two variables have one name"),
    (44, c"cudaErrorDuplicateTextureName", c"two textures have one name"),
    (45, c"cudaErrorDuplicateSurfaceName", c"two surfaces have one name"),
    (49, c"cudaErrorIncompatibleDriverContext", c"the runtime can't use the current context"),
    MISSING_CONFIGURATION: (52, c"cudaErrorMissingConfiguration", c"a kernel was called without <<<>>>"),
    (53, c"cudaErrorPriorLaunchFailure", c"an earlier launch failed"),
    (65, c"cudaErrorLaunchMaxDepthExceeded", c"launches from kernels are nested too deeply"),
    (66, c"cudaErrorLaunchFileScopedTex", c"a kernel launched one that uses a texture reference"),
    (67, c"cudaErrorLaunchFileScopedSurf", c"a kernel launched one that uses a surface reference"),
    (68, c"cudaErrorSyncDepthExceeded", c"waits in kernels are nested too deeply"),
    (69, c"cudaErrorLaunchPendingCountExceeded", c"too many launches from kernels are pending"),
    INVALID_FUNCTION: (98, c"cudaErrorInvalidDeviceFunction", c"the address is not that of a kernel"),
    (103, c"cudaErrorSoftwareValidityNotEstablished", c"a self-test failed"),
    (127, c"cudaErrorStartupFailure", c"the runtime could not start"),
}

/// The runtime's names for the driver's codes.
const SHARED: &[(u32, &CStr)] = &[
    (0, c"cudaSuccess"),
    (1, c"cudaErrorInvalidValue"),
    (2, c"cudaErrorMemoryAllocation"),
    (3, c"cudaErrorInitializationError"),
    (4, c"cudaErrorCudartUnloading"),
    (5, c"cudaErrorProfilerDisabled"),
    (6, c"cudaErrorProfilerNotInitialized"),
    (7, c"cudaErrorProfilerAlreadyStarted"),
    (8, c"cudaErrorProfilerAlreadyStopped"),
    (34, c"cudaErrorStubLibrary"),
    (36, c"cudaErrorCallRequiresNewerDriver"),
    (46, c"cudaErrorDevicesUnavailable"),
    (100, c"cudaErrorNoDevice"),
    (101, c"cudaErrorInvalidDevice"),
    (102, c"cudaErrorDeviceNotLicensed"),
    (200, c"cudaErrorInvalidKernelImage"),
    (201, c"cudaErrorDeviceUninitialized"),
    (205, c"cudaErrorMapBufferObjectFailed"),
    (206, c"cudaErrorUnmapBufferObjectFailed"),
    (207, c"cudaErrorArrayIsMapped"),
    (208, c"cudaErrorAlreadyMapped"),
    (209, c"cudaErrorNoKernelImageForDevice"),
    (210, c"cudaErrorAlreadyAcquired"),
    (211, c"cudaErrorNotMapped"),
    (212, c"cudaErrorNotMappedAsArray"),
    (213, c"cudaErrorNotMappedAsPointer"),
    (214, c"cudaErrorECCUncorrectable"),
    (215, c"cudaErrorUnsupportedLimit"),
    (216, c"cudaErrorDeviceAlreadyInUse"),
    (217, c"cudaErrorPeerAccessUnsupported"),
    (218, c"cudaErrorInvalidPtx"),
    (219, c"cudaErrorInvalidGraphicsContext"),
    (220, c"cudaErrorNvlinkUncorrectable"),
    (221, c"cudaErrorJitCompilerNotFound"),
    (222, c"cudaErrorUnsupportedPtxVersion"),
    (223, c"cudaErrorJitCompilationDisabled"),
    (224, c"cudaErrorUnsupportedExecAffinity"),
    (225, c"cudaErrorUnsupportedDevSideSync"),
    (226, c"cudaErrorContained"),
    (300, c"cudaErrorInvalidSource"),
    (301, c"cudaErrorFileNotFound"),
    (302, c"cudaErrorSharedObjectSymbolNotFound"),
    (303, c"cudaErrorSharedObjectInitFailed"),
    (304, c"cudaErrorOperatingSystem"),
    (400, c"cudaErrorInvalidResourceHandle"),
    (401, c"cudaErrorIllegalState"),
    (402, c"cudaErrorLossyQuery"),
    (500, c"cudaErrorSymbolNotFound"),
    (600, c"cudaErrorNotReady"),
    (700, c"cudaErrorIllegalAddress"),
    (701, c"cudaErrorLaunchOutOfResources"),
    (702, c"cudaErrorLaunchTimeout"),
    (703, c"cudaErrorLaunchIncompatibleTexturing"),
    (704, c"cudaErrorPeerAccessAlreadyEnabled"),
    (705, c"cudaErrorPeerAccessNotEnabled"),
    (708, c"cudaErrorSetOnActiveProcess"),
    (709, c"cudaErrorContextIsDestroyed"),
    (710, c"cudaErrorAssert"),
    (711, c"cudaErrorTooManyPeers"),
    (712, c"cudaErrorHostMemoryAlreadyRegistered"),
    (713, c"cudaErrorHostMemoryNotRegistered"),
    (714, c"cudaErrorHardwareStackError"),
    (715, c"cudaErrorIllegalInstruction"),
    (716, c"cudaErrorMisalignedAddress"),
    (717, c"cudaErrorInvalidAddressSpace"),
    (718, c"cudaErrorInvalidPc"),
    (719, c"cudaErrorLaunchFailure"),
    (720, c"cudaErrorCooperativeLaunchTooLarge"),
    (721, c"cudaErrorTensorMemoryLeak"),
    (800, c"cudaErrorNotPermitted"),
    (801, c"cudaErrorNotSupported"),
    (802, c"cudaErrorSystemNotReady"),
    (803, c"cudaErrorSystemDriverMismatch"),
    (804, c"cudaErrorCompatNotSupportedOnDevice"),
    (805, c"cudaErrorMpsConnectionFailed"),
    (806, c"cudaErrorMpsRpcFailure"),
    (807, c"cudaErrorMpsServerNotReady"),
    (808, c"cudaErrorMpsMaxClientsReached"),
    (809, c"cudaErrorMpsMaxConnectionsReached"),
    (810, c"cudaErrorMpsClientTerminated"),
    (811, c"cudaErrorCdpNotSupported"),
    (812, c"cudaErrorCdpVersionMismatch"),
    (900, c"cudaErrorStreamCaptureUnsupported"),
    (901, c"cudaErrorStreamCaptureInvalidated"),
    (902, c"cudaErrorStreamCaptureMerge"),
    (903, c"cudaErrorStreamCaptureUnmatched"),
    (904, c"cudaErrorStreamCaptureUnjoined"),
    (905, c"cudaErrorStreamCaptureIsolation"),
    (906, c"cudaErrorStreamCaptureImplicit"),
    (907, c"cudaErrorCapturedEvent"),
    (908, c"cudaErrorStreamCaptureWrongThread"),
    (909, c"cudaErrorTimeout"),
    (910, c"cudaErrorGraphExecUpdateFailure"),
    (911, c"cudaErrorExternalDevice"),
    (912, c"cudaErrorInvalidClusterSize"),
    (913, c"cudaErrorFunctionNotLoaded"),
    (914, c"cudaErrorInvalidResourceType"),
    (915, c"cudaErrorInvalidResourceConfiguration"),
    (999, c"cudaErrorUnknown"),
];
