//! The formats of video frames. Nothing converts their colours: each plane is an array of plain integers.

use cuda_types::*;

/// One plane: its format, its channels, and how many of the frame's pixels a texel covers across and down.
pub type Plane = (CUarray_format, u32, [usize; 2]);

pub struct Layout {
    /// What the frame's descriptor must state.
    pub channels: u32,
    /// A packed frame has one, which is the frame itself.
    pub planes: Vec<Plane>,
}

impl Layout {
    #[expect(non_upper_case_globals, reason = "two of CUDA's names are in mixed case")]
    pub fn of(format: CUarray_format) -> Option<Self> {
        let (narrow, wide) = (CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_UNSIGNED_INT16);
        let packed = |channels, sample, samples| (channels, vec![(sample, samples, [1, 1])]);
        let two_planes = |sample, chroma| (3, vec![(sample, 1, [1, 1]), (sample, 2, chroma)]);
        let three_planes = |sample| (3, vec![(sample, 1, [1, 1]); 3]);
        let (channels, planes) = match format {
            CU_AD_FORMAT_NV12 => two_planes(narrow, [2, 2]),
            CU_AD_FORMAT_P010 | CU_AD_FORMAT_P016 => two_planes(wide, [2, 2]),
            CU_AD_FORMAT_NV16 => two_planes(narrow, [2, 1]),
            CU_AD_FORMAT_P210 | CU_AD_FORMAT_P216 => two_planes(wide, [2, 1]),
            CU_AD_FORMAT_YUV444_8bit_SemiPlanar => two_planes(narrow, [1, 1]),
            CU_AD_FORMAT_YUV444_16bit_SemiPlanar => two_planes(wide, [1, 1]),
            CU_AD_FORMAT_Y444_PLANAR8 => three_planes(narrow),
            CU_AD_FORMAT_Y444_PLANAR10 => three_planes(wide),
            CU_AD_FORMAT_YUY2 | CU_AD_FORMAT_AYUV => packed(4, narrow, 4),
            CU_AD_FORMAT_Y210 | CU_AD_FORMAT_Y216 => packed(2, wide, 2),
            CU_AD_FORMAT_Y410 => packed(1, CU_AD_FORMAT_UNSIGNED_INT32, 1),
            CU_AD_FORMAT_Y416 => packed(4, wide, 4),
            _ => return None,
        };
        Some(Self { channels, planes })
    }

    /// A frame is flat, perhaps in layers, has even sides, and says that it is for video.
    pub fn allows(&self, frame: &CUDA_ARRAY3D_DESCRIPTOR) -> bool {
        let has = |flag| frame.Flags & flag != 0;
        has(CUDA_ARRAY3D_VIDEO_ENCODE_DECODE)
            && !has(CUDA_ARRAY3D_CUBEMAP)
            && (frame.Depth == 0 || has(CUDA_ARRAY3D_LAYERED))
            && frame.NumChannels == self.channels
            && frame.Height > 0
            && (frame.Width | frame.Height).is_multiple_of(2)
    }

    pub fn describe(&self, frame: &CUDA_ARRAY3D_DESCRIPTOR) -> impl Iterator<Item = CUDA_ARRAY3D_DESCRIPTOR> {
        self.planes.iter().map(|&(format, channels, [across, down])| CUDA_ARRAY3D_DESCRIPTOR {
            Width: frame.Width / across,
            Height: frame.Height / down,
            Format: format,
            NumChannels: channels,
            ..*frame
        })
    }
}
