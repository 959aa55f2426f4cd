// Each particle is an instance: a square that glows in its middle.
struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec2f,
    @location(1) colour: vec3f,
}

@vertex
fn corner(@builtin(vertex_index) index: u32, @location(0) particle: vec4f) -> Corner {
    let offset = vec2f(f32(index & 1), f32(index >> 1)) * 2 - 1;
    let colour = mix(vec3f(0.15, 0.35, 1.0), vec3f(1.0, 0.55, 0.2), particle.w * particle.w);
    return Corner(vec4f(particle.xy + offset * particle.z, 0, 1), offset, colour);
}

@fragment
fn glow(corner: Corner) -> @location(0) vec4f {
    return vec4f(corner.colour * 0.3 * max(0.0, 1 - length(corner.offset)), 0);
}
