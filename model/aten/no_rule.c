/* What can be said of a call that no rule explains. */
#include "model/aten/context.h"

#include "common/text.h"

#include <math.h>
#include <string.h>

/* The words have a space on each side. */
static bool is_among(const char *word, const char *words)
{
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

bool launches_nothing(const char *short_name)
{
    static const char views[] =
        " alias as_strided _conj detach diagonal expand _fw_primal lift lift_fresh _make_dual _neg_view permute "
        "_reshape_alias select slice slice_inverse split split_with_sizes squeeze t transpose unbind unfold "
        "unsafe_split "
        "unsafe_split_with_sizes _unsafe_view unsqueeze view view_as_complex view_as_real _indices _values indices "
        "values crow_indices col_indices ccol_indices row_indices _nested_view_from_buffer _nested_get_values ";
    static const char descriptions[] =
        " _assert_tensor_metadata _coalesced cudnn_is_acceptable dense_dim empty empty_like empty_permuted "
        "empty_strided _empty_affine_quantized _efficientzerotensor _fused_sdp_choice "
        "_has_compatible_shallow_copy_type _has_same_storage_numel is_coalesced is_complex is_floating_point is_pinned "
        "is_same_size is_set_to _local_scalar_dense _nested_tensor_size _nested_tensor_strides "
        "_nested_tensor_storage_offsets new_empty new_empty_strided _nnpack_available _nnz q_scale q_zero_point "
        "record_stream resize resize_as result_type scalar_tensor set size sparse_dim stride _use_cudnn_ctc_loss "
        "_use_cudnn_rnn_flatten_weight _version can_cast promote_types ";
    /* If one of these has to copy, a child does it. */
    static const char wrappers[] =
        " adjoint atleast_1d atleast_2d atleast_3d broadcast_tensors broadcast_to chunk conj contiguous dsplit "
        "expand_as "
        "feature_dropout flatten hsplit imag is_nonzero item meshgrid mH moveaxis movedim mT narrow numpy_T ravel real "
        "reshape reshape_as resolve_conj resolve_neg swapaxes swapdims tensor_split to type_as unflatten "
        "unsafe_chunk view_as vsplit ";
    return is_among(short_name, views) || is_among(short_name, descriptions) || is_among(short_name, wrappers);
}

bool has_own_kernel(const char *short_name)
{
    /* Each stands for all names that begin with it. */
    static const char *const families[] = {"_cdist_",         "_convert_",         "_cslt_",
                                           "_ctc_loss",       "_cudnn_",           "_fake_quantize_",
                                           "_fft_",           "_histogramdd_",     "_linalg_det",
                                           "_linalg_eig",     "_linalg_s",         "_masked_s",
                                           "_pdist_",         "_slow_conv",        "_sparse_semi_structured_",
                                           "_standard_gamma", "_thnn_fused_gru",   "_unique",
                                           "_upsample_",      "batch_norm_",       "cudnn_affine",
                                           "cudnn_conv",      "cudnn_grid",        "fractional_max_pool",
                                           "grid_sampler_",   "max_unpool",        "miopen_",
                                           "mkldnn_conv",     "multi_margin_loss", "multilabel_margin_loss_",
                                           "quantize_per_",   "slow_conv3d_",      "slow_conv_",
                                           "unique_"};
    static const char names[] =
        " _add_relu _aminmax _cholesky_solve_helper _conv_depthwise2d _cummax_helper _cummin_helper _dirichlet_grad "
        "_embedding_bag_per_sample_weights_backward _fused_dropout _fused_moving_avg_obs_fq_helper "
        "_jagged_to_padded_dense_forward _logcumsumexp _mixed_dtypes_linear _nested_from_padded "
        "_padded_dense_to_jagged_forward _prelu_kernel_backward _sample_dirichlet _segment_reduce_backward "
        "_thnn_fused_lstm_cell _thnn_fused_lstm_cell_backward_impl "
        "_transform_bias_rescale_qkv acosh addr angle asinh atanh bincount binomial cauchy cholesky cholesky_inverse "
        "complex conj_physical conv_depthwise3d dequantize digamma embedding_renorm equal "
        "fake_quantize_per_channel_affine_cachemask fake_quantize_per_tensor_affine_cachemask frexp gcd geometric "
        "geqrf "
        "heaviside histogram hypot i0 igamma igammac index_reduce kthvalue lcm lgamma linalg_cholesky_ex linalg_cross "
        "linalg_eig linalg_householder_product linalg_inv_ex linalg_ldl_factor_ex linalg_ldl_solve "
        "linalg_lstsq linalg_lu linalg_lu_factor_ex linalg_lu_solve "
        "linalg_qr linalg_solve_triangular log_normal log_sigmoid_backward logaddexp2 logit_backward lu_unpack "
        "masked_scatter masked_select median mode nanmedian nextafter nonzero_static ormqr poisson polar polygamma put "
        "renorm rrelu_with_noise segment_reduce sinc take triangular_solve ";
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (text_starts_with(short_name, families[i]))
            return true;
    return is_among(short_name, names);
}

/* A sparse tensor's bytes are unknown, and so is the type of some lists. They count as the least that they can be. */
double call_tensor_bytes(const struct translation *translation)
{
    double bytes = 0;
    for (size_t i = 0; i < translation->call->count; i++) {
        const struct argument *argument = argument_at(translation, i);
        if (argument->element == ELEMENT_LIST && tensor_elements(argument))
            bytes += tensor_elements(argument) *
                     fmax(1, element_bytes(translation, OF_TYPE(list_element(translation, argument))));
        else if (!has_other_layout(translation, argument))
            bytes += stored_bytes(translation, argument);
    }
    return bytes;
}

static double least_flops_of_product(const char *name, const struct argument *a, const struct argument *b)
{
    /* The second factor of these has a row for each output, however its elements are packed. */
    if (is_among(name, " linear _weight_int8pack_mm _weight_int4pack_mm_for_cpu mkldnn_linear "))
        return 2 * tensor_elements(a) * tensor_size(b, 0);
    if (is_among(name,
                 " mm bmm matmul _int_mm _scaled_mm _scaled_mm_v2 _grouped_mm _scaled_grouped_mm _scaled_grouped_mm_v2 "
                 "addmm baddbmm addbmm _addmm_activation "))
        return 2 * tensor_elements(a) * (b->rank > 1 ? tensor_size(b, -1) : 1) /
               (strstr(name, "grouped") && a->rank > b->rank ? tensor_size(a, 0) : 1);
    /* With any stride, a convolution uses each weight once for each image. */
    if (is_among(name, " convolution _convolution conv1d conv2d conv3d mkldnn_convolution _slow_conv2d_forward "))
        return 2 * tensor_size(a, 0) * tensor_elements(b);
    if (!strstr(name, "scaled_dot_product") || strstr(name, "backward"))
        return is_among(name, " mv addmv dot vdot ") ? 2 * tensor_elements(a) : 0;
    /* The scores of a causal mask, twice for the values. */
    double side = fmin(tensor_size(a, -2), tensor_size(b, -2));
    return 2 * tensor_elements(a) * side;
}

/* The leading terms of the usual algorithms, for a batch of m x n matrices or of signals. */
static double least_flops_of_one_tensor(const char *name, const struct translation *translation)
{
    const struct argument *a = argument_at(translation, 0), *dimensions = argument_at(translation, 1);
    double longer = fmax(tensor_size(a, -1), tensor_size(a, -2)), side = fmin(tensor_size(a, -1), tensor_size(a, -2));
    double unit = tensor_elements(a) * side, length = 1;
    if (is_among(name, " linalg_cholesky_ex cholesky "))
        return unit / 3;
    if (is_among(name, " linalg_lu_factor_ex linalg_lu _linalg_solve_ex _linalg_det _linalg_slogdet "))
        return unit * (1 - side / longer / 3);
    if (is_among(name, " linalg_inv_ex linalg_matrix_exp "))
        return 2 * unit;
    if (is_among(name, " linalg_qr geqrf linalg_lstsq _linalg_eigh "))
        return 2 * unit * (1 - side / longer / 3);
    if (is_among(name, " _linalg_svd linalg_eig "))
        return 4 * unit * (1 - side / longer / 3);
    if (is_among(name, " linalg_solve_triangular "))
        return tensor_elements(argument_at(translation, 1)) * side;
    if (!is_among(name, " _fft_c2c _fft_r2c _fft_c2r "))
        return 0;
    for (unsigned i = 0; dimensions->is_recorded && i < dimensions->rank; i++)
        length *= tensor_size(a, (int)fmax(-MAX_RANK, fmin(dimensions->sizes[i], MAX_RANK)));
    return 2.5 * tensor_elements(a) * log2(fmax(length, 1)) / (is_complex(a->element) ? 2 : 1);
}

double call_least_flops(const char *short_name, const struct translation *translation)
{
    size_t first = is_among(short_name, " addmm baddbmm addbmm _addmm_activation addmv ");
    const struct argument *a = argument_at(translation, first), *b = argument_at(translation, first + 1);
    if (!tensor_elements(a) || has_other_layout(translation, a) || has_other_layout(translation, b))
        return 0;
    double flops = tensor_elements(b) ? least_flops_of_product(short_name, a, b) : 0;
    return (flops ? flops : least_flops_of_one_tensor(short_name, translation)) * (is_complex(a->element) ? 4 : 1);
}
