; Two functions with local labels and no unwind data.
global plain_leaf, saving_leaf
section .text
plain_leaf:
    mov ecx, 1000000
.again:
    imul rax, rax
    dec ecx
    jnz .again
    ret
saving_leaf:
    push rbx
    push rbp
    mov ebx, 1000000
    xor ebp, ebp
.again:
    imul rax, rax
    dec ebx
    jnz .again
    pop rbp
    pop rbx
    ret
section .note.GNU-stack noalloc noexec nowrite progbits
