/** @typedef {Record<string, number | number[] | Float32Array>} Uniforms */

/** A pair of shaders. */
export class Program {
  #gl;
  #program;
  /** @type {Map<string, {type: number, location: WebGLUniformLocation | null}>} */
  #uniforms = new Map();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {string[]} sources of the vertex and the fragment shader
   */
  constructor(gl, sources) {
    const program = gl.createProgram();
    const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((type, i) => {
      const shader = /** @type {WebGLShader} */ (gl.createShader(type));
      gl.shaderSource(shader, sources[i]);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      return shader;
    });
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
      throw new Error(`A shader was refused: ${gl.getProgramInfoLog(program)} ${shaders.map((shader) => gl.getShaderInfoLog(shader)).join(" ")}`);
    }
    for (let i = 0; i < gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS); i++) {
      const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(program, i));
      this.#uniforms.set(name.replace("[0]", ""), { type, location: gl.getUniformLocation(program, name) });
    }
    this.#gl = gl;
    this.#program = program;
  }

  /** @param {Uniforms} values those that it has no use for are passed over */
  use(values) {
    const gl = this.#gl;
    gl.useProgram(this.#program);
    for (const [name, value] of Object.entries(values)) {
      const { type, location } = this.#uniforms.get(name) ?? {};
      if (!location) continue;
      if (typeof value === "number") gl[type === gl.FLOAT ? "uniform1f" : "uniform1i"](location, value);
      else if (type === gl.FLOAT_MAT4) gl.uniformMatrix4fv(location, false, value);
      else gl[type === gl.FLOAT_VEC3 ? "uniform3fv" : "uniform4fv"](location, value);
    }
  }
}
